//! Goes through all the matches of a query, and meets each once although their clicks change meanwhile.

use std::collections::{BTreeMap, BTreeSet};

use linnet_domain::{Cursor, Workspace};
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use crate::document::terms;
use crate::{Index, IndexError, LinkQuery, Listing, Result};

/// How far an export has come.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    cursor: Option<String>,
    /// In the order by clicks, a link can rise past a cursor. So there, each page is the first of what is left.
    seen: Seen,
    damaged: BTreeSet<String>,
    pub is_done: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Seen {
    generation: Option<u64>,
    rows: BTreeMap<Option<String>, RoaringBitmap>,
}

impl Index {
    pub async fn next_of_all(
        &self,
        mut query: LinkQuery,
        progress: &mut Progress,
    ) -> Result<Listing> {
        let generation = self.ready(query.goes_by_clicks()).await?;
        if progress.seen.generation.replace(generation).is_some_and(|before| before != generation) {
            return Err(IndexError::Building);
        }
        query.after = progress.cursor.clone().map(Cursor);
        let mut listing = self.list_in(generation, &query, &progress.seen).await?;
        // In the order by clicks, they are met on every page.
        listing.damaged.retain(|link| {
            progress.damaged.insert(terms::position(link.created_at, &link.key).into())
        });
        progress.is_done = listing.next.is_none();
        if query.sort.goes_by_clicks() {
            for listed in &listing.links {
                let owner = listed.link.workspace.as_ref().map(Workspace::to_string);
                progress.seen.rows.entry(owner).or_default().insert(listed.row);
            }
        } else {
            progress.cursor = listing.next.clone().map(|cursor| cursor.0);
        }
        Ok(listing)
    }
}

impl Seen {
    pub fn rows_of(&self, owner: Option<&Workspace>) -> Option<&RoaringBitmap> {
        self.rows.get(&owner.map(Workspace::to_string))
    }
}
