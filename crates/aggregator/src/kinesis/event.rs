//! Reads where in the stream an event's records come from.

use std::borrow::Cow;
use std::collections::BTreeMap;

use aws_lambda_events::kinesis::KinesisEvent;
use linnet_domain::{Sequence, ShardId, StreamId};

use crate::AggregateError;

/// Lines take far more memory than the clicks that are kept of them, so they are read this much at a time.
const PART_BYTES: usize = 2_000_000;

/// Records of one shard, in order.
pub struct ShardRecords<'a> {
    pub stream: StreamId,
    pub shard: ShardId,
    pub records: BTreeMap<Sequence, &'a [u8]>,
}

/// A record's place, and its lines.
pub type Text<'a> = (&'a Sequence, Cow<'a, str>);

/// Lambda sends one shard at a time, but the counts do not rely on it.
pub fn by_shard(event: &KinesisEvent) -> Result<Vec<ShardRecords<'_>>, AggregateError> {
    let mut shards: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for record in &event.records {
        let arn =
            record.event_source_arn.as_deref().ok_or(AggregateError::Record("eventSourceARN"))?;
        let shard = record.event_id.as_deref().and_then(|id| ShardId::parse(id.split(':').next()?));
        let sequence = Sequence::parse(&record.kinesis.sequence_number);
        shards.entry((arn, shard.ok_or(AggregateError::Record("eventID"))?)).or_default().insert(
            sequence.ok_or(AggregateError::Record("sequenceNumber"))?,
            record.kinesis.data.as_slice(),
        );
    }
    Ok((shards.into_iter())
        .map(|((arn, shard), records)| ShardRecords {
            stream: StreamId::from_arn(arn),
            shard,
            records,
        })
        .collect())
}

impl ShardRecords<'_> {
    pub fn parts(&self) -> impl Iterator<Item = Vec<Text<'_>>> {
        let mut records = self.records.iter();
        std::iter::from_fn(move || {
            let (mut part, mut bytes) = (Vec::new(), 0);
            while bytes < PART_BYTES
                && let Some((sequence, data)) = records.next()
            {
                let text = String::from_utf8_lossy(data);
                bytes += text.len();
                part.push((sequence, text));
            }
            (!part.is_empty()).then_some(part)
        })
    }
}
