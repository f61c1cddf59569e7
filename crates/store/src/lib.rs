//! Everything that Linnet keeps in tables, apart from the link index. No other crate knows the keys, item formats
//! or conditions.
//!
//! [`Store`] speaks of links, keys and summaries. Below it, a [`Backend`] knows only items.
//! `docs/reference/storage.md` describes the formats.

mod access;
pub mod backend;
mod backups;
mod checks;
mod conversions;
mod domains;
mod error;
mod expired_links;
mod links;
mod memory;
mod moderation;
mod notices;
mod summaries;
mod utm_presets;
mod webhooks;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use jiff::Timestamp;
use linnet_domain::{ConversionName, Cursor, Host, Order, Page, Workspace};
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::{ContextV7, Uuid};

pub use access::rate_limits::{Allowance, Limited};
pub use backend::Backend;
pub use backend::dynamodb::{DynamoDb, StreamEvent, TableNames};
pub use backups::{
    check_item, holds_an_address, is_backed_up, is_link, pause_restored_webhook, put_all,
};
pub use conversions::{Converted, Ledger};
pub use error::StoreError;
pub use links::changes::ChangedLink;
pub use links::click_limits::Taken;
pub use links::import_runs::Overwritten;
pub use links::index_build::IndexBuild;
pub use links::link_item::{decode as decode_link, shorthand};
pub use links::receipts::{Receipt, RequestName};
pub use links::slots::{Occupant, Occupants};
pub use links::spellings::Spellings;
pub use links::{Inserted, Stop};
pub use moderation::denylist::Screening;
pub use notices::{LinkEvent, Notices};
pub use summaries::click_notes::{ClickNotes, CountedLink};
pub use summaries::erasures::Erasures;
pub use summaries::heads::StoredHead;
pub use summaries::intake::log_queue::{LogQueue, QueuedFile};
pub use summaries::merge_notes::{MergeNotes, NotedDay};
pub use summaries::{StoredSummary, SummaryWrite};
pub use webhooks::click_marks::{ClickBatch, ClickPlace};
pub use webhooks::erasure::remove_erased_clicks;
pub use webhooks::outbox::{Backlog, Holds, Lane, Queued};

use access::key_use::NextNotes;
use access::rate_limits::UnstoredWindows;
use backend::{Change, FailedCondition, Item, Key, Query, Read, SortKeys, Table};
use memory::noted::Noted;
use memory::versions::Versions;
use moderation::denylist::KnownDenylist;
use webhooks::subscriptions::KnownSubscriptions;

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone)]
pub struct Store {
    backend: Arc<dyn Backend>,
    versions: Arc<Versions>,
    known_workspaces: Noted<Workspace>,
    used_domains: Noted<(Host, Workspace)>,
    conversion_names: Noted<(Workspace, ConversionName)>,
    was_backfilled: Arc<AtomicBool>,
    next_key_notes: Arc<NextNotes>,
    unstored_windows: Arc<UnstoredWindows>,
    subscriptions: Arc<KnownSubscriptions>,
    denylist: Arc<KnownDenylist>,
    ids: Arc<Mutex<ContextV7>>,
}

/// How a conditional write ended. Comments say that a write "is lost" when it returns `Lost`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Write {
    Done,
    /// Another write came first, and this one changed nothing.
    Lost,
}

/// See [`Backend::commit_urgently`].
#[derive(Clone, Copy)]
enum Urgency {
    Usual,
    Urgent,
}

/// A page of one partition of the links table, from the items whose sort keys begin with `prefix`.
struct List<'a> {
    partition: &'a str,
    prefix: &'a str,
    after: Option<&'a Cursor>,
    limit: usize,
    order: Order,
}

impl Urgency {
    fn urgent_if(protects: bool) -> Self {
        if protects { Self::Urgent } else { Self::Usual }
    }
}

impl<'a> List<'a> {
    fn new(partition: &'a str, after: Option<&'a Cursor>, limit: usize) -> Self {
        Self { partition, prefix: "", after, limit, order: Order::OldestFirst }
    }
}

impl Store {
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        Self {
            backend,
            versions: Arc::default(),
            known_workspaces: Noted::new(),
            used_domains: Noted::new(),
            conversion_names: Noted::new(),
            was_backfilled: Arc::default(),
            next_key_notes: Arc::default(),
            unstored_windows: Arc::default(),
            subscriptions: Arc::default(),
            denylist: Arc::default(),
            ids: Arc::new(Mutex::new(ContextV7::new())),
        }
    }

    /// For the link index, which has a table and formats of its own.
    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    /// See [`Backend::writes_at_once`].
    pub fn writes_at_once(&self) -> usize {
        self.backend.writes_at_once()
    }

    /// Ids sort by their time and then, within one process, by the order in which they were made.
    pub fn sortable_id(&self, at: Timestamp) -> String {
        let seconds = at.as_second().unsigned_abs();
        let nanoseconds = at.subsec_nanosecond().unsigned_abs();
        Uuid::new_v7(uuid::Timestamp::from_unix(&*self.ids, seconds, nanoseconds))
            .simple()
            .to_string()
    }

    /// Reads from the links table, which holds all but summaries and limits.
    async fn get<T: DeserializeOwned>(&self, key: Key, read: Read) -> Result<Option<T>> {
        self.backend.get(Table::Links, key, read).await?.map(|item| item.decode()).transpose()
    }

    /// Writes to the links table.
    async fn commit(&self, changes: Vec<Change>) -> Result<Write> {
        Ok(self.backend.commit(Table::Links, changes).await?.into())
    }

    async fn commit_as(&self, urgency: Urgency, changes: Vec<Change>) -> Result<Write> {
        match urgency {
            Urgency::Usual => self.commit(changes).await,
            Urgency::Urgent => {
                Ok(self.backend.commit_urgently(Table::Links, changes).await?.into())
            }
        }
    }

    /// An item of `fields`, with those attributes of the one that it replaces which this version does not know.
    async fn replacement<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        fields: &T,
    ) -> Result<Item> {
        let understand = |stored: &Item| Item::new(stored.key.clone(), &stored.decode::<T>()?);
        self.replacement_by(Item::new(key, fields)?, understand).await
    }

    /// The same, where `understand` reads an item and writes it again.
    async fn replacement_by(
        &self,
        item: Item,
        understand: impl FnOnce(&Item) -> Result<Item>,
    ) -> Result<Item> {
        match self.backend.get(Table::Links, item.key.clone(), Read::Consistent).await? {
            Some(stored) => item.keeping_unknown(&stored, &understand(&stored)?),
            None => Ok(item),
        }
    }

    async fn list<T: DeserializeOwned>(&self, list: List<'_>) -> Result<Page<T>> {
        self.list_items(list).await?.try_map(|item| item.decode())
    }

    /// Every page, for a list that is known to be short.
    async fn list_all<T: DeserializeOwned>(&self, partition: &str, prefix: &str) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let add = |item: Item| item.decode().map(|fields| all.push(fields));
        self.each_item(Table::Links, partition, SortKeys::beginning_with(prefix), add).await?;
        Ok(all)
    }

    /// Goes through a range of one partition, in order.
    async fn each_item(
        &self,
        table: Table,
        partition: &str,
        sort_keys: SortKeys<'_>,
        mut take: impl FnMut(Item) -> Result<()>,
    ) -> Result<()> {
        let mut after: Option<Cursor> = None;
        loop {
            let query = Query {
                sort_keys,
                after: after.as_ref().map(|cursor| cursor.0.as_str()),
                ..Query::new(partition, 10_000)
            };
            let page = self.backend.query(table, query).await?;
            page.items.into_iter().try_for_each(&mut take)?;
            let Some(next) = page.next else { return Ok(()) };
            after = Some(next);
        }
    }

    async fn list_items(&self, list: List<'_>) -> Result<Page<Item>> {
        let List { partition, prefix, after, limit, order } = list;
        let after = after.map(|cursor| format!("{prefix}{}", cursor.0));
        let query = Query {
            sort_keys: SortKeys::beginning_with(prefix),
            after: after.as_deref(),
            backwards: order == Order::NewestFirst,
            ..Query::new(partition, limit)
        };
        let Page { items, next } = self.backend.query(Table::Links, query).await?;
        let next = next.and_then(|last| Some(Cursor(last.0.strip_prefix(prefix)?.to_owned())));
        Ok(Page { items, next })
    }
}

/// What the sort keys of one workspace begin with, in a partition that holds everyone's.
fn prefix_of(workspace: Option<&Workspace>) -> String {
    workspace.map_or_else(String::new, |workspace| format!("{workspace}#"))
}

impl From<Option<FailedCondition>> for Write {
    fn from(failed: Option<FailedCondition>) -> Self {
        if failed.is_none() { Self::Done } else { Self::Lost }
    }
}
