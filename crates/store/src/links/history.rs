use linnet_domain::{Actor, Cursor, LinkChange, LinkId, Order, Page};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key, MAX_CHANGES};
use crate::{List, Result, Store, StoreError};

#[derive(Serialize, Deserialize)]
struct ChangeItem {
    at: i64,
    key: Option<String>,
    /// JSON text.
    from: String,
    to: String,
}

/// The write that records a link's change to `revision`.
pub(crate) fn entry(link: &LinkId, revision: u64, change: &LinkChange) -> Result<Change> {
    let json = |fields| serde_json::to_string(fields).map_err(StoreError::malformed);
    let fields = ChangeItem {
        at: change.at.as_millisecond(),
        key: change.actor.as_ref().map(Actor::to_string),
        from: json(&change.from)?,
        to: json(&change.to)?,
    };
    Ok(Change::put(Item::new(Key::new(partition(link), format!("{revision:010}")), &fields)?))
}

impl Store {
    pub async fn history(
        &self,
        link: &LinkId,
        order: Order,
        limit: usize,
        after: Option<&Cursor>,
    ) -> Result<Page<LinkChange>> {
        let json = |text: &str| serde_json::from_str(text).map_err(StoreError::malformed);
        self.history_items(link, order, limit, after).await?.try_map(|item| {
            let item: ChangeItem = item.decode()?;
            Ok(LinkChange {
                at: time(item.at)?,
                actor: item.key.map(Actor::from_stored),
                from: json(&item.from)?,
                to: json(&item.to)?,
            })
        })
    }

    pub(super) async fn delete_history(&self, link: &LinkId) -> Result<()> {
        loop {
            let page = self.history_items(link, Order::OldestFirst, MAX_CHANGES, None).await?;
            if page.items.is_empty() {
                return Ok(());
            }
            let deletes = page.items.into_iter().map(|item| Change::delete(item.key));
            self.commit(deletes.collect()).await.map(drop)?;
        }
    }

    async fn history_items(
        &self,
        link: &LinkId,
        order: Order,
        limit: usize,
        after: Option<&Cursor>,
    ) -> Result<Page<Item>> {
        self.list_items(List { order, ..List::new(&partition(link), after, limit) }).await
    }
}

fn partition(link: &LinkId) -> String {
    format!("history#{link}")
}
