//! Finds out whether the store works.

use jiff::Timestamp;
use serde::Serialize;

use crate::backend::{Change, Item, Key, Query, Read, SortKeys, Table, When};
use crate::{Store, StoreError};

#[derive(Serialize)]
struct ProbeItem {
    ttl: i64,
}

impl Store {
    /// Reads from two tables and writes to the third, where a write costs least and is copied to no region.
    pub async fn probe(&self, now: Timestamp) -> Result<(), StoreError> {
        let key = Key::new("probe", "ready");
        let query = Query {
            partition: &key.partition,
            sort_keys: SortKeys::All,
            after: None,
            limit: 1,
            backwards: false,
            read: Read::Eventual,
        };
        for table in [Table::Links, Table::Summaries] {
            self.backend.query(table, query).await?;
        }
        let item = Item::new(key, &ProbeItem { ttl: now.as_second() })?;
        self.backend.commit(Table::Limits, vec![Change::Set(item, When::Always)]).await.map(drop)
    }
}
