//! Finds out whether the store works.

use jiff::Timestamp;
use serde::Serialize;

use crate::backend::{Change, Condition, Item, Key, Query, Read, Table};
use crate::{Result, Store};

#[derive(Serialize)]
struct ProbeItem {
    ttl: i64,
}

impl Store {
    /// Reads from two tables and writes to the third, where a write costs least and is copied to no region.
    pub async fn probe(&self, now: Timestamp) -> Result<()> {
        let key = Key::new("probe", "ready");
        let query = Query { read: Read::Eventual, ..Query::new(&key.partition, 1) };
        for table in [Table::Links, Table::Summaries] {
            self.backend.query(table, query).await?;
        }
        let item = Item::new(key, &ProbeItem { ttl: now.as_second() })?;
        self.backend
            .commit(Table::Limits, vec![Change::Set(item, Condition::Always)])
            .await
            .map(drop)
    }
}
