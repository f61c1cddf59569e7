//! How far each shard has been archived.

use futures_util::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Checkpoints, Sequence, ShardId, StreamId};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::backend::item::time;
use crate::backend::{Condition, Item, Key, Predicate, Read, SortKeys};
use crate::{Result, Store, StoreError};

const PARTITION: &str = "archived";
/// How far the clock that timed a click may be ahead of the one that counts it.
const CLOCK_MARGIN: SignedDuration = SignedDuration::from_mins(5);

#[derive(Serialize, Deserialize)]
struct CheckpointItem {
    record: String,
    at: i64,
    /// In epoch seconds. 0.2.0 wrote none.
    heads_since: Option<i64>,
    /// The first record of the batch that wrote it. That batch may have failed later, but all before it are counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    first: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct SavedItem {
    checkpoints: String,
    ttl: i64,
}

impl Store {
    /// A replay, or a write that lands late, never moves it back.
    ///
    /// Returns the time from which this shard's days may go into heads. Earlier releases had no heads, and a batch
    /// that one of them left half counted can only be finished in the summaries where it was begun. 0.1.0 wrote no
    /// checkpoint either, so the caller says whether a link of the batch is that old.
    pub async fn advance_checkpoint(
        &self,
        (stream, shard): (&StreamId, ShardId),
        first: Option<&Sequence>,
        record: &Sequence,
        has_link_of_first_release: bool,
        now: Timestamp,
    ) -> Result<Timestamp> {
        let key = shard_key(PARTITION, stream, shard);
        let heads_since = match self.summary_item(key.clone()).await? {
            None if !has_link_of_first_release => 0,
            stored => (stored.and_then(|item| item.attribute("heads_since")?.as_i64()))
                .unwrap_or((now + CLOCK_MARGIN).as_second()),
        };
        let at = now.as_millisecond();
        let fields = CheckpointItem {
            record: record.sortable(),
            at,
            heads_since: Some(heads_since),
            first: first.map(Sequence::sortable),
        };
        let item = Item::new(key, &fields)?;
        let is_behind = Condition::AbsentOr(Predicate::Before("record", fields.record));
        let _ = self.put_summary(item, is_behind).await?;
        Timestamp::from_second(heads_since).map_err(StoreError::malformed)
    }

    /// A record of the shard before which every one is counted. `None` if none is known.
    pub async fn counted_before(
        &self,
        stream: &StreamId,
        shard: ShardId,
    ) -> Result<Option<Sequence>> {
        let found = self.summary_item(shard_key(PARTITION, stream, shard)).await?;
        Ok(found.and_then(|item| Sequence::from_sortable(&item.text("first")?)))
    }

    /// Of the shards that have had a click since then. Closed shards would otherwise pile up for good.
    pub async fn checkpoints(&self, since: Timestamp) -> Result<Checkpoints> {
        let mut checkpoints = Checkpoints::default();
        for item in self.pages(PARTITION, SortKeys::All, Read::Consistent).try_concat().await? {
            let CheckpointItem { record, at, .. } = item.decode()?;
            let entry = item.key.sort.split_once('#').and_then(|(stream, shard)| {
                let shard = (StreamId::from_stored(stream), ShardId(shard.parse().ok()?));
                Some((shard, Sequence::from_sortable(&record)?))
            });
            let entry = entry.ok_or_else(|| StoreError::malformed("unreadable checkpoint"))?;
            checkpoints.0.extend((at >= since.as_millisecond()).then_some(entry));
        }
        Ok(checkpoints)
    }

    /// When counting last took in a click.
    pub async fn last_counted_at(&self) -> Result<Option<Timestamp>> {
        let items = self.pages(PARTITION, SortKeys::All, Read::Eventual).try_concat().await?;
        items.iter().filter_map(|item| item.attribute("at")?.as_i64()).max().map(time).transpose()
    }

    /// Returns a short name for them, which is the same for the same checkpoints.
    pub async fn save_checkpoints(
        &self,
        checkpoints: &Checkpoints,
        until: Timestamp,
    ) -> Result<String> {
        let fields = SavedItem { checkpoints: checkpoints.to_string(), ttl: until.as_second() };
        let name = hex::encode(&Sha256::digest(&fields.checkpoints)[..16]);
        let _ = self.put_summary(Item::new(saved_key(&name), &fields)?, Condition::Always).await?;
        Ok(name)
    }

    pub async fn saved_checkpoints(&self, name: &str) -> Result<Option<Checkpoints>> {
        let found = self.summary_item(saved_key(name)).await?;
        let saved = found.as_ref().map(Item::decode::<SavedItem>).transpose()?;
        Ok(saved.and_then(|saved| Checkpoints::parse(&saved.checkpoints)))
    }
}

pub(super) fn shard_key(partition: &str, stream: &StreamId, shard: ShardId) -> Key {
    Key::new(partition, format!("{stream}#{}", shard.0))
}

fn saved_key(name: &str) -> Key {
    Key::new(format!("resume#{name}"), "checkpoints")
}
