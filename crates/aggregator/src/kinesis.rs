//! The click source of `edge` and `origin`: lines on a Kinesis stream.

use std::collections::BTreeMap;

use aws_lambda_events::kinesis::KinesisEvent;
use linnet_domain::log_line::text_of;
use linnet_domain::{Sequence, ShardId, StreamId};

use crate::lines::Skipped;
use crate::{AggregateError, LineCounter, Result};

impl LineCounter {
    /// Lambda sends one shard at a time, in order, but the counts do not rely on it.
    pub async fn count_records(&self, event: &KinesisEvent) -> Result<()> {
        let mut shards: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for record in &event.records {
            let arn = record
                .event_source_arn
                .as_deref()
                .ok_or(AggregateError::Record("eventSourceARN"))?;
            let shard =
                record.event_id.as_deref().and_then(|id| ShardId::parse(id.split(':').next()?));
            let sequence = Sequence::parse(&record.kinesis.sequence_number);
            shards.entry((arn, shard.ok_or(AggregateError::Record("eventID"))?)).or_default().push(
                (
                    sequence.ok_or(AggregateError::Record("sequenceNumber"))?,
                    record.kinesis.data.as_slice(),
                ),
            );
        }
        let mut skipped = Skipped::default();
        for ((arn, shard), mut records) in shards {
            records.sort_by(|(one, _), (other, _)| one.cmp(other));
            records.dedup_by(|(one, _), (other, _)| one == other);
            let records = records.into_iter().map(|(sequence, data)| (sequence, text_of(data)));
            self.count(&StreamId::from_arn(arn), shard, records, &mut skipped).await?;
        }
        self.report(skipped);
        Ok(())
    }
}
