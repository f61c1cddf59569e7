//! Writes a batch's clicks into their summaries: one write for each summary, however many clicks.

use std::error::Error;
use std::iter::{once, repeat_n};

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_clicks::DamagedSketch;
use linnet_domain::{Sequence, StreamId, Subtotal, Summary, SummaryKey};
use linnet_runtime::{Metric, logs};
use linnet_store::backend::{Key, Read};
use linnet_store::{StoreError, StoredSummary, SummaryWrite, Write};

use crate::{AggregateError, Aggregator, Result};

/// Only a late write from an earlier try, a merge, or a stream being replaced competes for a summary.
const MAX_TRIES: usize = 8;
/// A group is read in one call, and written side by side.
const MIN_GROUP: usize = 50;
pub const GROUPS_AT_ONCE: usize = 2;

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
    HadThemAll(Subtotal),
    Changed(SummaryWrite, Subtotal),
    /// A damaged item stays damaged. Failing the batch for it would stop this shard's counting for good.
    Damaged {
        stored: StoredSummary,
        salvaged: Box<Summary>,
        cause: Box<dyn Error + Send + Sync>,
    },
}

impl SummaryWriter<'_> {
    /// Returns each summary's totals afterwards.
    pub async fn write(&self, updates: impl Iterator<Item = impl Update>) -> Result<Vec<Subtotal>> {
        let groups = stream::iter(updates).chunks(self.group_size());
        groups.map(|group| self.write_group(group)).buffered(GROUPS_AT_ONCE).try_concat().await
    }

    pub fn group_size(&self) -> usize {
        self.aggregator.store.writes_at_once().max(MIN_GROUP)
    }

    pub fn report_damage(&self, kept_as: &Key, cause: &(dyn Error + 'static)) {
        let error = logs::with_causes(cause);
        tracing::error!(error, %kept_as, "a damaged summary was set aside");
        self.aggregator.metrics.count(Metric::ItemsDamaged, 1);
    }

    async fn write_group(&self, updates: Vec<impl Update>) -> Result<Vec<Subtotal>> {
        let Aggregator { store, clock, .. } = self.aggregator;
        let mut totals = vec![None; updates.len()];
        for read in reads() {
            let unwritten: Vec<_> =
                updates.iter().zip(&mut totals).filter(|(_, total)| total.is_none()).collect();
            let keys: Vec<_> = unwritten.iter().map(|(update, _)| update.key()).collect();
            let now = clock.now();
            let found = store.summaries(&keys, now, read).await?;
            let mut writes = Vec::new();
            let mut saved = Vec::new();
            let mut to_merge = Vec::new();
            for ((update, total), stored) in unwritten.into_iter().zip(found) {
                let key = update.key();
                let is_noted = stored.exists() && !key.may_be_merged(now);
                match self.fold(update, stored)? {
                    Folded::HadThemAll(subtotal) => *total = Some(subtotal),
                    Folded::Changed(write, subtotal) => {
                        to_merge.extend((!is_noted).then_some(key));
                        writes.push(write);
                        saved.push((key, total, subtotal));
                    }
                    Folded::Damaged { stored, salvaged, cause } => {
                        let kept_as =
                            Box::pin(store.set_summary_aside(key, stored, *salvaged)).await?;
                        self.report_damage(&kept_as, &*cause);
                    }
                }
            }
            store.note_for_merging(&to_merge).await?;
            let outcomes = store.save_each(writes).await?;
            // If a day was merged between the read and the write, the write is out of date and must be made again.
            let now = clock.now();
            for ((key, total, subtotal), outcome) in saved.into_iter().zip(outcomes) {
                *total = (outcome == Write::Done && !key.may_be_merged(now)).then_some(subtotal);
            }
            if let Some(all) = totals.iter().copied().collect() {
                return Ok(all);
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
        let folded = update.fold(&mut summary, self.stream);
        let shard = update.key().shard;
        let revision = summary.revision;
        let found = Subtotal { shard, is_head: false, revision, clicks: summary.totals() };
        match folded {
            Ok(None) => Ok(Folded::HadThemAll(found)),
            Ok(Some(last_record)) => {
                summary.marks.advance(self.stream, last_record);
                let write = SummaryWrite::new(update.key(), summary)?;
                Ok(Folded::Changed(write, Subtotal { revision: revision + 1, ..found }))
            }
            Err(cause) => {
                let mut salvaged = Box::new(stored.read()?);
                linnet_clicks::drop_damaged_sketches(&mut salvaged);
                Ok(Folded::Damaged { stored, salvaged, cause: cause.into() })
            }
        }
    }
}

/// How each try reads.
pub fn reads() -> impl Iterator<Item = Read> {
    once(Read::Eventual).chain(repeat_n(Read::Consistent, MAX_TRIES))
}
