//! How far each shard has been read of a stream that is about to be deleted.

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{ShardId, StreamId};
use serde::Serialize;

use super::checkpoints::shard_key;
use crate::backend::{Condition, Item};
use crate::{Result, Store};

pub const PARTITION: &str = "drain";
/// Kinesis takes an iterator for this long.
const KEPT: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize)]
struct IteratorItem<'a> {
    iterator: &'a str,
    ttl: i64,
}

impl Store {
    /// It may have expired.
    pub async fn shard_iterator(
        &self,
        stream: &StreamId,
        shard: ShardId,
    ) -> Result<Option<String>> {
        let found = self.summary_item(shard_key(PARTITION, stream, shard)).await?;
        Ok(found.and_then(|item| item.text("iterator")))
    }

    /// Every record before the iterator must be counted.
    pub async fn save_shard_iterator(
        &self,
        stream: &StreamId,
        shard: ShardId,
        iterator: &str,
        now: Timestamp,
    ) -> Result<()> {
        let fields = IteratorItem { iterator, ttl: (now + KEPT).as_second() };
        let item = Item::new(shard_key(PARTITION, stream, shard), &fields)?;
        self.put_summary(item, Condition::Always).await.map(drop)
    }
}
