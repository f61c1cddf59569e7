//! Stands in for Lambda's Kinesis trigger.

use std::time::Duration;

use aws_config::SdkConfig;
use aws_lambda_events::kinesis::{KinesisEvent, KinesisEventRecord};
use aws_sdk_kinesis::Client;
use aws_sdk_kinesis::types::{Record, ShardIteratorType, StreamStatus};
use axum::BoxError;
use linnet_aggregate::Aggregator;
use linnet_domain::ShardId;

use crate::engines::MAX_STREAM_BYTES;
use crate::{CLICK_STREAM, Engines};

const SHARD: ShardId = ShardId(0);
const SHARD_NAME: &str = "shardId-000000000000";

/// A record holds about 1,300 clicks, so this bounds a batch's memory.
const BATCH_RECORDS: usize = 400;
/// A reply is copied several times on its way here, so each is kept small.
const PAGE_RECORDS: usize = 20;

const LONGEST_REST: Duration = Duration::from_secs(6);
/// About twice what a summary costs to update.
const REST_PER_SUMMARY: Duration = Duration::from_micros(500);

/// What one poll counted.
#[derive(Default)]
pub struct Polled {
    pub records: usize,
    bytes: usize,
    summaries: usize,
}

impl Polled {
    /// A batch costs by its summaries, not its clicks. So after a costly one the next is left to
    /// grow, unless there is a backlog already.
    pub fn rest(&self) -> Duration {
        if self.records >= BATCH_RECORDS || self.bytes > MAX_STREAM_BYTES / 3 {
            return Duration::ZERO;
        }
        REST_PER_SUMMARY.mul_f64(self.summaries.max(1) as f64).min(LONGEST_REST)
    }
}

pub struct Poller {
    engines: Engines,
    kinesis: Client,
    stream_arn: String,
    aggregator: Aggregator,
}

impl Poller {
    pub async fn create_stream(
        engines: Engines,
        sdk: &SdkConfig,
        aggregator: Aggregator,
    ) -> Result<Self, BoxError> {
        let kinesis = Client::new(sdk);
        kinesis.create_stream().stream_name(CLICK_STREAM).shard_count(1).send().await?;
        loop {
            let reply = kinesis.describe_stream_summary().stream_name(CLICK_STREAM).send().await?;
            match reply.stream_description_summary {
                Some(stream) if stream.stream_status == StreamStatus::Active => {
                    return Ok(Self {
                        engines,
                        kinesis,
                        stream_arn: stream.stream_arn,
                        aggregator,
                    });
                }
                _ => tokio::time::sleep(Duration::from_millis(2)).await,
            }
        }
    }

    /// Counts the oldest records and drops them. So the start of the stream is the checkpoint,
    /// and a batch that fails comes again.
    pub async fn poll(&self) -> Result<Polled, BoxError> {
        let mut event = KinesisEvent::default();
        event.records = self.oldest_records().await?;
        let summaries = self.aggregator.handle(&event).await?;

        let counted = event.records.iter().map(|record| record.kinesis.sequence_number.as_str());
        self.engines.drop_records(CLICK_STREAM, SHARD, counted).await;
        let bytes = event.records.iter().map(|record| record.kinesis.data.len()).sum();
        Ok(Polled { records: event.records.len(), bytes, summaries })
    }

    async fn oldest_records(&self) -> Result<Vec<KinesisEventRecord>, BoxError> {
        let start =
            self.kinesis.get_shard_iterator().stream_name(CLICK_STREAM).shard_id(SHARD_NAME);
        let start = start.shard_iterator_type(ShardIteratorType::TrimHorizon).send().await?;
        let (mut records, mut place) = (Vec::new(), start.shard_iterator);
        loop {
            let page =
                self.kinesis.get_records().set_shard_iterator(place).limit(PAGE_RECORDS as i32);
            let page = page.send().await?;
            let is_last = page.records.len() < PAGE_RECORDS;
            records.extend(page.records.into_iter().map(|record| self.deliver(record)));
            if is_last || records.len() >= BATCH_RECORDS {
                return Ok(records);
            }
            place = page.next_shard_iterator;
        }
    }

    fn deliver(&self, record: Record) -> KinesisEventRecord {
        let mut delivered = KinesisEventRecord::default();
        delivered.event_id = Some(format!("{SHARD_NAME}:{}", record.sequence_number));
        delivered.event_source_arn = Some(self.stream_arn.clone());
        delivered.kinesis.sequence_number = record.sequence_number;
        delivered.kinesis.data.0 = record.data.into_inner();
        delivered
    }
}
