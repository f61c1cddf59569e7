use linnet_domain::{Cursor, KeyId, LinkChange, LinkId, Order, Page};
use serde::{Deserialize, Serialize};

use crate::item::{self, Key};
use crate::read::List;
use crate::write::{Change, MAX_CHANGES, When};
use crate::{Store, StoreError};

#[derive(Serialize, Deserialize)]
struct ChangeItem {
    #[serde(skip_serializing)]
    sk: String,
    at: i64,
    key: Option<String>,
    /// JSON text.
    from: String,
    to: String,
}

/// The write that records a link's change to `revision`.
pub(crate) fn entry(
    link: &LinkId,
    revision: u64,
    change: &LinkChange,
) -> Result<Change, StoreError> {
    let json = |fields| serde_json::to_string(fields).map_err(StoreError::malformed);
    let fields = ChangeItem {
        sk: String::new(),
        at: change.at.as_millisecond(),
        key: change.key.as_ref().map(KeyId::to_string),
        from: json(&change.from)?,
        to: json(&change.to)?,
    };
    Ok(Change::Put(
        item::encode(Key::new(partition(link), format!("{revision:010}")), fields)?,
        When::Always,
    ))
}

impl Store {
    pub async fn history(
        &self,
        link: &LinkId,
        order: Order,
        limit: usize,
        after: Option<&Cursor>,
    ) -> Result<Page<LinkChange>, StoreError> {
        let json = |text: &str| serde_json::from_str(text).map_err(StoreError::malformed);
        self.history_items(link, order, limit, after).await?.try_map(|item| {
            Ok(LinkChange {
                at: item::time(item.at)?,
                key: item.key.map(KeyId::from_stored),
                from: json(&item.from)?,
                to: json(&item.to)?,
            })
        })
    }

    pub async fn delete_history(&self, link: &LinkId) -> Result<(), StoreError> {
        loop {
            let items = self
                .history_items(link, Order::OldestFirst, MAX_CHANGES, None)
                .await?
                .items
                .into_iter();
            let deletes: Vec<_> = items
                .map(|item| Change::Delete(Key::new(partition(link), item.sk), When::Always))
                .collect();
            if deletes.is_empty() {
                return Ok(());
            }
            self.commit(&self.tables.links, &deletes).await?;
        }
    }

    async fn history_items(
        &self,
        link: &LinkId,
        order: Order,
        limit: usize,
        after: Option<&Cursor>,
    ) -> Result<Page<ChangeItem>, StoreError> {
        self.list(List {
            partition: &partition(link),
            prefix: "",
            after,
            limit: limit as i32,
            backwards: order == Order::NewestFirst,
        })
        .await
    }
}

fn partition(link: &LinkId) -> String {
    format!("history#{link}")
}
