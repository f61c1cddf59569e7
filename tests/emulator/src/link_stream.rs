//! Stands in for Lambda's trigger on the links table's stream.

use axum::BoxError;
use linnet_store::StreamEvent;
use serde_json::{Value, json};

use crate::{Emulator, LINKS_TABLE, dynamodb};

impl Emulator {
    /// Hands the oldest changes to `handle`, and returns whether there were any records. If it fails, they come again.
    pub async fn poll_link_changes<E: Into<BoxError>>(
        &self,
        handle: impl AsyncFnOnce(StreamEvent) -> Result<(), E>,
    ) -> Result<bool, BoxError> {
        let mut position = self.link_stream.lock().await;
        let iterator = match position.clone() {
            Some(iterator) => iterator,
            None => self.start_of_link_stream().await?,
        };
        let page = self.ask("GetRecords", json!({"ShardIterator": iterator})).await?;
        let next = page["NextShardIterator"].clone();
        let event: StreamEvent = serde_json::from_value(page)?;
        let has_records = event.has_records();
        handle(event).await.map_err(Into::into)?;
        *position = Some(next);
        Ok(has_records)
    }

    async fn start_of_link_stream(&self) -> Result<Value, BoxError> {
        let table = self.ask("DescribeTable", json!({"TableName": LINKS_TABLE})).await?;
        let arn = &table["Table"]["LatestStreamArn"];
        let stream = self.ask("DescribeStream", json!({"StreamArn": arn})).await?;
        let shard = &stream["StreamDescription"]["Shards"][0]["ShardId"];
        let start =
            json!({"StreamArn": arn, "ShardId": shard, "ShardIteratorType": "TRIM_HORIZON"});
        Ok(self.ask("GetShardIterator", start).await?["ShardIterator"].take())
    }

    pub(crate) async fn ask(
        &self,
        operation: &'static str,
        request: Value,
    ) -> Result<Value, BoxError> {
        let call = move |database: &_| {
            dynamodb::dispatch(database, operation, request.to_string().as_bytes())
        };
        Ok(serde_json::from_str(&self.with_database(call).await??)?)
    }
}
