//! Notices that CloudFront's standard log is not being delivered.
//!
//! Silence alone proves nothing, since there may be no visitors. So a visit is noted, and the next file clears the
//! note. It is in the limits table, which the redirect may write to.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::backend::{Change, Condition, Item, Key, Read, Table};
use crate::{Result, Store};

/// Delivery is unreliable for its first four hours.
const OVERDUE_AFTER: SignedDuration = SignedDuration::from_hours(6);

#[derive(Serialize)]
struct VisitItem {
    /// In epoch seconds.
    visited_at: i64,
}

impl Store {
    /// Notes a visit, unless an earlier one still waits for its file.
    pub async fn expect_log_file(&self, now: Timestamp) -> Result<()> {
        let item = Item::new(key(), &VisitItem { visited_at: now.as_second() })?;
        let note = Change::Set(item, Condition::Absent);
        self.backend.commit(Table::Limits, vec![note]).await.map(drop)
    }

    pub async fn stop_expecting_log_file(&self) -> Result<()> {
        self.backend.commit(Table::Limits, vec![Change::delete(key())]).await.map(drop)
    }

    /// The first visit since the last file, if its file is overdue.
    pub async fn log_files_missing_since(&self, now: Timestamp) -> Result<Option<Timestamp>> {
        // The API's role may read this table only in batches.
        let found = self.backend.get_many(Table::Limits, [key()].into(), Read::Eventual).await?;
        let second = found.first().and_then(|item| item.attribute("visited_at")?.as_i64());
        let visit = second.and_then(|second| Timestamp::from_second(second).ok());
        Ok(visit.filter(|&visit| now.duration_since(visit) > OVERDUE_AFTER))
    }
}

pub fn key() -> Key {
    Key::new("log-files", "expected")
}
