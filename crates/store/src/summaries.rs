//! The summaries that reports are made from.

mod calendars;
pub mod click_notes;
pub mod erasures;
pub(crate) mod hashing_secret;
pub(crate) mod head_item;
pub mod heads;
pub mod intake;
pub mod merge_notes;
mod merged_days;
mod ranges;
pub(crate) mod summary_item;
mod tag_renames;

use foldhash::HashMap;

use jiff::Timestamp;
use linnet_domain::{Summary, SummaryKey};

use crate::backend::item::REVISION;
use crate::backend::{Attributes, Change, Condition, Item, Key, Read, Table};
use crate::{Result, Store, StoreError, Write};

/// A shard's summary as it was found, which may be damaged.
#[derive(Default)]
pub struct StoredSummary {
    item: Option<Item>,
    /// The empty summary that counting starts from. If this shard's earlier clicks are in a merged day,
    /// it has their marks.
    blank: Summary,
}

impl StoredSummary {
    pub fn exists(&self) -> bool {
        self.item.is_some()
    }

    pub fn blank(&self) -> Summary {
        self.blank.clone()
    }

    pub fn read(&self) -> Result<Summary> {
        let Some(item) = &self.item else { return Ok(self.blank()) };
        let summary = summary_item::decode(item)?;
        let is_outdated = summary.follows < self.blank.follows;
        Ok(if is_outdated {
            Summary { revision: summary.revision, ..self.blank() }
        } else {
            summary
        })
    }
}

/// A summary in its stored form, which takes a tenth of the memory.
pub struct SummaryWrite(Item, Condition);

impl SummaryWrite {
    pub fn new(key: &SummaryKey, summary: Summary) -> Result<Self> {
        let unchanged = Condition::unchanged(summary.revision);
        Ok(Self(
            summary_item::encode(summary_item::key(key), key.period, summary, None)?,
            unchanged,
        ))
    }
}

impl From<SummaryWrite> for Change {
    fn from(SummaryWrite(item, condition): SummaryWrite) -> Self {
        Self::Put(item, condition)
    }
}

impl Store {
    /// One for each key. An eventual read will do for a first try, since a write from an old copy is refused.
    pub async fn summaries(
        &self,
        keys: &[&SummaryKey],
        now: Timestamp,
        read: Read,
    ) -> Result<Vec<StoredSummary>> {
        let closed: Vec<_> = keys.iter().filter(|key| key.may_be_merged(now)).collect();
        let read = if closed.is_empty() { read } else { Read::Consistent };
        let mut items =
            self.summary_items(keys.iter().map(|key| summary_item::key(key)), read).await?;
        // These are read second, so that they know of any merge that removed one of the above.
        let merged = self
            .summary_items(closed.into_iter().map(|key| merged_days::marks_key_of(key)), read)
            .await?;
        let stored = keys.iter().map(|key| {
            let marks = merged.get(&merged_days::marks_key_of(key));
            let blank =
                marks.map(|marks| merged_days::after_merge(marks, key.shard)).transpose()?;
            let item = items.remove(&summary_item::key(key));
            Ok(StoredSummary { item, blank: blank.unwrap_or_default() })
        });
        stored.collect()
    }

    /// Stores each summary, unless it was written since it was read. Its marks move only with its
    /// revision, so this is also the condition that they are still the ones read.
    pub async fn save_each(&self, writes: Vec<SummaryWrite>) -> Result<Vec<Write>> {
        self.backend
            .commit_each(Table::Summaries, writes.into_iter().map(Into::into).collect())
            .await
    }

    /// As [`Self::save_each`], for all of them or none.
    pub async fn save_summaries(&self, writes: Vec<SummaryWrite>) -> Result<Write> {
        self.commit_summaries(writes.into_iter().map(Into::into).collect()).await
    }

    /// Copies a damaged summary to a key that no report reads, and puts `salvaged` in its place.
    /// Returns that key.
    pub async fn set_summary_aside(
        &self,
        key: &SummaryKey,
        StoredSummary { item: damaged, .. }: StoredSummary,
        salvaged: Summary,
    ) -> Result<Key> {
        let salvaged =
            Summary { revision: revision_of(damaged.as_ref()), is_incomplete: true, ..salvaged };
        self.set_aside(damaged, SummaryWrite::new(key, salvaged)?.0).await
    }

    async fn set_aside(&self, damaged: Option<Item>, replacement: Item) -> Result<Key> {
        let revision = revision_of(damaged.as_ref());
        let Key { partition, sort } = &replacement.key;
        let aside = Key::new(format!("damaged#{partition}"), format!("{sort}#{revision}"));
        if let Some(item) = damaged {
            let bytes = || Attributes::from([("bytes".to_owned(), item.packed.clone().into())]);
            let kept = item.unpack().unwrap_or_else(|_| bytes());
            let _ = self.put_summary(Item::new(aside.clone(), &kept)?, Condition::Always).await?;
        }
        let condition =
            if revision == 0 { Condition::Always } else { Condition::unchanged(revision) };
        // If this write loses a race, the caller reads the summary again anyway.
        let _ = self.put_summary(replacement, condition).await?;
        Ok(aside)
    }

    pub(crate) async fn summary_items(
        &self,
        keys: impl Iterator<Item = Key>,
        read: Read,
    ) -> Result<HashMap<Key, Item>> {
        let keys = keys.collect();
        let items = self.backend.get_many(Table::Summaries, keys, read).await?;
        Ok(items.into_iter().map(|item| (item.key.clone(), item)).collect())
    }

    /// A consistent read, as a batch of one, since most roles may read this table only in batches.
    pub(crate) async fn summary_item(&self, key: Key) -> Result<Option<Item>> {
        Ok(self.backend.get_many(Table::Summaries, [key].into(), Read::Consistent).await?.pop())
    }

    pub(crate) async fn put_summary(&self, item: Item, condition: Condition) -> Result<Write> {
        self.commit_summaries(vec![Change::Put(item, condition)]).await
    }

    pub(crate) async fn commit_summaries(&self, changes: Vec<Change>) -> Result<Write> {
        Ok(self.backend.commit(Table::Summaries, changes).await?.into())
    }
}

/// For a reader that can do without a damaged item, and says so.
fn unless_damaged<T>(item: &Item, decode: fn(&Item) -> Result<T>) -> Result<Option<T>> {
    match decode(item) {
        Err(StoreError::Malformed(_)) => {
            tracing::error!(key = %item.key, "a damaged summary was left out");
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// 0 if there is none to read.
fn revision_of(item: Option<&Item>) -> u64 {
    item.and_then(|item| item.attribute(REVISION)?.as_u64()).unwrap_or(0)
}
