//! How far the link index has been built. It is kept among the links, so that tables which are restored or
//! put together anew never pass for indexed.

use linnet_domain::Cursor;
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key, Read};
use crate::{Result, Store, Write};

#[derive(Clone, Debug, Default)]
pub struct IndexBuild {
    pub revision: u64,
    /// Names the index and the tables that it is made from. Empty if no build has begun.
    pub source: String,
    /// Tells this build's segments from an earlier one's.
    pub generation: u64,
    pub after: Option<Cursor>,
    pub is_done: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, Deserialize)]
struct BuildItem {
    rev: u64,
    source: String,
    generation: u64,
    cursor: Option<String>,
    done: bool,
}

impl Store {
    pub async fn index_build(&self) -> Result<IndexBuild> {
        let BuildItem { rev, source, generation, cursor, done } =
            self.get(key(), Read::Consistent).await?.unwrap_or_default();
        Ok(IndexBuild {
            revision: rev,
            source,
            generation,
            after: cursor.map(Cursor),
            is_done: done,
        })
    }

    /// Lost if it has been written since it was read.
    pub async fn save_index_build(&self, build: &mut IndexBuild) -> Result<Write> {
        let unchanged = Condition::unchanged(build.revision);
        // A deleted item begins again at 0, and a build from before that must not match it.
        build.revision = build.revision.max(build.generation) + 1;
        let IndexBuild { revision, source, generation, after, is_done } = build.clone();
        let fields = BuildItem {
            rev: revision,
            source,
            generation,
            cursor: after.map(|cursor| cursor.0),
            done: is_done,
        };
        self.commit(vec![Change::Put(Item::new(key(), &fields)?, unchanged)]).await
    }
}

pub(crate) fn key() -> Key {
    Key::new("backfill", "index")
}
