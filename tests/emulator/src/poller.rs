//! Stands in for Lambda's Kinesis trigger.

use std::time::Duration;

use aws_config::SdkConfig;
use aws_sdk_kinesis::Client;
use aws_sdk_kinesis::types::{Record, ShardIteratorType, StreamStatus};
use axum::BoxError;
use linnet_aggregator::{KinesisEvent, KinesisRecord};
use linnet_domain::ShardId;

use crate::{CLICK_STREAM, Emulator};

const SHARD: ShardId = ShardId(0);
const SHARD_NAME: &str = "shardId-000000000000";

/// As many as Lambda hands over at once.
const BATCH_RECORDS: i32 = 10_000;

pub struct Poller {
    emulator: Emulator,
    kinesis: Client,
    stream_arn: String,
}

impl Poller {
    pub async fn create_stream(emulator: Emulator, sdk: &SdkConfig) -> Result<Self, BoxError> {
        let kinesis = Client::new(sdk);
        kinesis.create_stream().stream_name(CLICK_STREAM).shard_count(1).send().await?;
        loop {
            let reply = kinesis.describe_stream_summary().stream_name(CLICK_STREAM).send().await?;
            match reply.stream_description_summary {
                Some(stream) if stream.stream_status == StreamStatus::Active => {
                    return Ok(Self { emulator, kinesis, stream_arn: stream.stream_arn });
                }
                _ => tokio::time::sleep(Duration::from_millis(2)).await,
            }
        }
    }

    /// Hands the oldest records to `handle`, drops them if it succeeds, and returns how many there
    /// were. So the start of the stream is the checkpoint, and a batch that fails comes again.
    pub async fn poll<E: Into<BoxError>>(
        &self,
        handle: impl AsyncFnOnce(&KinesisEvent) -> Result<(), E>,
    ) -> Result<usize, BoxError> {
        let event = KinesisEvent { records: self.oldest_records().await? };
        handle(&event).await.map_err(Into::into)?;

        let counted = event.records.iter().map(|record| record.kinesis.sequence_number.as_str());
        self.emulator.drop_records(CLICK_STREAM, SHARD, counted).await;
        Ok(event.records.len())
    }

    async fn oldest_records(&self) -> Result<Vec<KinesisRecord>, BoxError> {
        let start =
            self.kinesis.get_shard_iterator().stream_name(CLICK_STREAM).shard_id(SHARD_NAME);
        let start = start.shard_iterator_type(ShardIteratorType::TrimHorizon).send().await?;
        let page = self.kinesis.get_records().set_shard_iterator(start.shard_iterator);
        let records = page.limit(BATCH_RECORDS).send().await?.records;
        Ok(records.into_iter().map(|record| self.deliver(record)).collect())
    }

    fn deliver(&self, Record { sequence_number, data, .. }: Record) -> KinesisRecord {
        KinesisRecord::new(self.stream_arn.clone(), SHARD_NAME, sequence_number, data.into_inner())
    }
}
