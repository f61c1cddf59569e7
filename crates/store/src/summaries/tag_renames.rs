//! The names that each workspace's tags have had.

use linnet_domain::{Order, Tag, TagRename, TagRenames, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key};
use crate::{List, Result, Store};

#[derive(Serialize, Deserialize)]
struct RenameItem {
    old: String,
    new: String,
    until: i64,
}

impl Store {
    pub async fn tag_renames(&self, workspace: &Workspace) -> Result<TagRenames> {
        let read = |RenameItem { old, new, until }| {
            Ok(TagRename {
                old: Tag::from_stored(old),
                new: Tag::from_stored(new),
                until: time(until)?,
            })
        };
        let items = self.list_all(&partition(workspace), "").await?;
        items.into_iter().map(read).collect::<Result<_>>().map(TagRenames)
    }

    /// A further step of the latest rename only makes that one last longer.
    pub async fn note_tag_rename(&self, workspace: &Workspace, rename: &TagRename) -> Result<()> {
        let partition = partition(workspace);
        let TagRename { old, new, until } = rename;
        let fields = RenameItem {
            old: old.to_string(),
            new: new.to_string(),
            until: until.as_millisecond(),
        };
        let latest = List { order: Order::NewestFirst, ..List::new(&partition, None, 1) };
        let is_same = |item: &Item| {
            item.decode::<RenameItem>()
                .is_ok_and(|item| item.old == fields.old && item.new == fields.new)
        };
        let key = match self.list_items(latest).await?.items.pop().filter(is_same) {
            Some(item) => item.key,
            None => Key::new(&partition, self.sortable_id(*until)),
        };
        self.commit(vec![Change::put(Item::new(key, &fields)?)]).await.map(drop)
    }
}

fn partition(workspace: &Workspace) -> String {
    format!("renames#{workspace}")
}
