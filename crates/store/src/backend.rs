//! What the store needs of a database. `tests/integration/storage/contract.rs` holds each backend to it.

mod change;
pub mod dynamodb;
pub(crate) mod item;
mod limits;
pub mod probe;

use std::collections::BTreeSet;

pub use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::Page;
use serde::{Deserialize, Serialize};
use strum::Display;

pub use change::{Change, Condition, FailedCondition, Predicate};
pub use item::{Attributes, Item, Key, Value};
pub use limits::{MAX_CHANGES, MAX_PAGE_BYTES, check_limits};

use crate::{ChangedLink, Result, Write};

/// An item whose number here is below the present epoch second may be deleted at any time.
pub const TTL: &str = "ttl";
/// An item of the links table that has both of these texts is in the listing index. A backend with a
/// [`ChangeLog`] may leave links out of it.
pub const LISTING_PARTITION: &str = "list_pk";
pub const LISTING_POSITION: &str = "list_sk";

/// A page may be cut short at about [`MAX_PAGE_BYTES`], and the last one may be empty.
#[async_trait]
pub trait Backend: Send + Sync {
    async fn get(&self, table: Table, key: Key, read: Read) -> Result<Option<Item>>;

    /// In any order. Those that do not exist are left out.
    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, read: Read) -> Result<Vec<Item>>;

    /// The page's cursor is a sort key.
    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>>;

    /// Reads one partition of the listing index backwards, from just before a position. The page's cursor is
    /// such a position. The index may lag by a second.
    async fn query_listing(
        &self,
        partition: &str,
        before: &str,
        limit: usize,
    ) -> Result<Page<Item>>;

    /// Makes all the changes, durably, or else none.
    async fn commit(&self, table: Table, changes: Vec<Change>) -> Result<Option<FailedCondition>>;

    /// A commit that protects someone, such as the block of a link. It is made even on a full disk.
    async fn commit_urgently(
        &self,
        table: Table,
        changes: Vec<Change>,
    ) -> Result<Option<FailedCondition>> {
        self.commit(table, changes).await
    }

    /// Makes each change by itself, durably, and says for each whether its condition held. After an error,
    /// any of them may have been made.
    async fn commit_each(&self, table: Table, changes: Vec<Change>) -> Result<Vec<Write>> {
        let commits: Vec<_> =
            changes.into_iter().map(|change| self.commit(table, vec![change])).collect();
        stream::iter(commits)
            .buffered(self.writes_at_once())
            .map_ok(Write::from)
            .try_collect()
            .await
    }

    /// Some of a table's items, in an order of the backend's own, and the key to go on from.
    /// It is for copying: no request scans.
    async fn scan(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)>;

    /// Makes what has been overwritten or deleted in a table unreadable in the backend's files.
    async fn wipe_old_content(&self, table: Table) -> Result<()>;

    /// How many commits bulk work should have under way together.
    fn writes_at_once(&self) -> usize;

    /// Changes whenever [`Table::Index`] may no longer belong to the other tables.
    fn index_identity(&self) -> String;

    /// `None` on DynamoDB, whose stream hands the same changes to a function.
    fn change_log(&self) -> Option<&dyn ChangeLog>;
}

/// The links that have changed and are not yet indexed. Each numbered entry is in the commit that it tells of.
#[async_trait]
pub trait ChangeLog: Send + Sync {
    /// `None` if the log is empty.
    fn last_change(&self) -> Result<Option<u64>>;

    /// The oldest entries, until they have `links` between them, and the number of the last.
    fn changes(&self, links: usize) -> Result<Option<(Vec<ChangedLink>, u64)>>;

    async fn forget_changes(&self, last: u64) -> Result<()>;

    /// Every link, the latest stored first, and the number to go on from. Some may come twice.
    fn stored_links(&self, before: Option<u64>, limit: usize) -> Result<(Vec<Item>, Option<u64>)>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, Serialize, Deserialize)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Table {
    Links,
    Summaries,
    Limits,
    Index,
}

impl Table {
    /// The index can be made again from these.
    pub const PRIMARY: [Self; 3] = [Self::Links, Self::Summaries, Self::Limits];
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Read {
    /// On DynamoDB, half the price, and it may miss the last second's writes.
    Eventual,
    Consistent,
}

/// Items of one partition, in the order of their sort keys' bytes.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub partition: &'a str,
    pub sort_keys: SortKeys<'a>,
    /// Where the page before ended.
    pub after: Option<&'a str>,
    pub limit: usize,
    pub backwards: bool,
    pub read: Read,
}

#[derive(Clone, Copy)]
pub enum SortKeys<'a> {
    All,
    Prefix(&'a str),
    /// Both ends are included.
    Between(&'a str, &'a str),
}

impl<'a> Query<'a> {
    /// A consistent read from the partition's start.
    pub fn new(partition: &'a str, limit: usize) -> Self {
        let sort_keys = SortKeys::All;
        Self { partition, sort_keys, after: None, limit, backwards: false, read: Read::Consistent }
    }
}

impl<'a> SortKeys<'a> {
    /// DynamoDB refuses an empty prefix.
    pub fn beginning_with(prefix: &'a str) -> Self {
        if prefix.is_empty() { Self::All } else { Self::Prefix(prefix) }
    }
}
