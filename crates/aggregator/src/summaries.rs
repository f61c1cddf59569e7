//! Writes a batch's clicks into their summaries: one write for each summary, however many clicks.

use std::error::Error;
use std::iter::{once, repeat_n};

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_clicks::DamagedSketch;
use linnet_domain::{Sequence, StreamId, Summary, SummaryKey};
use linnet_runtime::{Metric, logs};
use linnet_store::backend::Read;
use linnet_store::{StoreError, StoredSummary, SummaryWrite, Write};

use crate::{AggregateError, Aggregator, Result};

/// Only a late write from an earlier try, a merge, or a stream being replaced competes for a summary.
const MAX_TRIES: usize = 8;
/// A group is read in one call, and written side by side.
const MIN_GROUP: usize = 50;
const GROUPS_AT_ONCE: usize = 2;

pub struct SummaryWriter<'a> {
    pub aggregator: &'a Aggregator,
    pub stream: &'a StreamId,
}

/// What a batch has for one summary.
pub trait Update {
    fn key(&self) -> &SummaryKey;

    /// Adds the records that the summary has not counted yet, and returns the last of them.
    fn fold(
        &self,
        summary: &mut Summary,
        stream: &StreamId,
    ) -> Result<Option<&Sequence>, DamagedSketch>;
}

enum Folded {
    HadThemAll,
    Changed(SummaryWrite),
    /// A damaged item stays damaged. Failing the batch for it would stop this shard's counting for good.
    Damaged {
        stored: StoredSummary,
        salvaged: Box<Summary>,
        cause: Box<dyn Error + Send + Sync>,
    },
}

impl SummaryWriter<'_> {
    /// Returns how many updates there were.
    pub async fn write(&self, updates: impl Iterator<Item = impl Update>) -> Result<usize> {
        let groups =
            stream::iter(updates).chunks(self.aggregator.store.writes_at_once().max(MIN_GROUP));
        let written = groups.map(|group| self.write_group(group)).buffer_unordered(GROUPS_AT_ONCE);
        written.try_fold(0, async |total, updates| Ok(total + updates)).await
    }

    async fn write_group(&self, mut unwritten: Vec<impl Update>) -> Result<usize> {
        let updates = unwritten.len();
        let Aggregator { store, clock, .. } = self.aggregator;
        for read in once(Read::Eventual).chain(repeat_n(Read::Consistent, MAX_TRIES)) {
            let keys: Vec<_> = unwritten.iter().map(Update::key).collect();
            let now = clock.now();
            // All are folded before any is saved, so that the writes arrive together.
            let mut saves = Vec::new();
            let mut to_merge = Vec::new();
            for (update, stored) in unwritten.iter().zip(store.summaries(&keys, now, read).await?) {
                let is_noted = stored.exists() && !update.key().may_be_merged(now);
                let folded = self.fold(update, stored)?;
                if !is_noted && matches!(folded, Folded::Changed(_)) {
                    to_merge.push(update.key());
                }
                saves.push(self.save(update.key(), folded));
            }
            store.note_for_merging(&to_merge).await?;
            let mut outcomes = try_join_all(saves).await?.into_iter();
            unwritten.retain(|_| outcomes.next() == Some(Write::Lost));
            if unwritten.is_empty() {
                return Ok(updates);
            }
        }
        Err(AggregateError::Contended)
    }

    fn fold(&self, update: &impl Update, stored: StoredSummary) -> Result<Folded, StoreError> {
        let mut summary = match stored.read() {
            Err(cause @ StoreError::Malformed(_)) => {
                let salvaged = Box::new(stored.blank());
                return Ok(Folded::Damaged { stored, salvaged, cause: cause.into() });
            }
            summary => summary?,
        };
        match update.fold(&mut summary, self.stream) {
            Ok(None) => Ok(Folded::HadThemAll),
            Ok(Some(last_record)) => {
                summary.marks.advance(self.stream, last_record);
                Ok(Folded::Changed(SummaryWrite::new(update.key(), summary)?))
            }
            Err(cause) => {
                let mut salvaged = Box::new(stored.read()?);
                linnet_clicks::drop_damaged_sketches(&mut salvaged);
                Ok(Folded::Damaged { stored, salvaged, cause: cause.into() })
            }
        }
    }

    /// `Lost` means that the summary must be read again.
    async fn save(&self, key: &SummaryKey, folded: Folded) -> Result<Write, StoreError> {
        let Aggregator { store, metrics, clock, .. } = self.aggregator;
        match folded {
            Folded::HadThemAll => Ok(Write::Done),
            Folded::Changed(write) => {
                let written = store.save_summary(write).await?;
                // If the day was merged between this read and this write, the write is out of date and
                // must be made again.
                Ok(if key.may_be_merged(clock.now()) { Write::Lost } else { written })
            }
            Folded::Damaged { stored, salvaged, cause } => {
                let kept_as = Box::pin(store.set_summary_aside(key, stored, *salvaged)).await?;
                let error = logs::with_causes(&*cause);
                tracing::error!(error, %kept_as, "a damaged summary was set aside");
                metrics.count(Metric::ItemsDamaged, 1);
                Ok(Write::Lost)
            }
        }
    }
}
