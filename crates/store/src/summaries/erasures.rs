//! Visitors whose clicks were erased, so that the clicks which had not been counted by then are left out too.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::AddressHash;
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Condition, Item, Key, SortKeys, Table};
use crate::links::link_item::TIME_DIGITS;
use crate::{Result, Store, StoreError};

const PARTITION: &str = "erasures";
/// Longer than a Kinesis stream can keep a click.
const KEPT: SignedDuration = SignedDuration::from_hours(24 * 400);

/// By the fingerprint of an address, the time up to which its clicks are erased.
#[derive(Debug, Default, PartialEq)]
pub struct Erasures(HashMap<u64, Timestamp>);

#[derive(Serialize, Deserialize)]
struct ErasureItem {
    address: String,
    until: i64,
    ttl: i64,
}

impl Erasures {
    pub fn of(address: AddressHash, until: Timestamp) -> Self {
        Self(HashMap::from([(address.fingerprint(), until)]))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cover(&self, fingerprint: u64, clicked_at: Timestamp) -> bool {
        self.0.get(&fingerprint).is_some_and(|&until| clicked_at <= until)
    }
}

impl Store {
    pub async fn note_erasure(&self, address: AddressHash, until: Timestamp) -> Result<()> {
        let address = format!("{:016x}", address.fingerprint());
        let key = Key::new(PARTITION, format!("{}#{address}", position(until)));
        let fields =
            ErasureItem { address, until: until.as_millisecond(), ttl: (until + KEPT).as_second() };
        self.put_summary(Item::new(key, &fields)?, Condition::Always).await.map(drop)
    }

    /// Those that can cover a click of this time or later. Normally there are none.
    pub async fn erasures_since(&self, since: Timestamp) -> Result<Erasures> {
        let mut erasures = Erasures::default();
        let first = position(since);
        let add = |item: Item| {
            let ErasureItem { address, until, .. } = item.decode()?;
            let fingerprint = u64::from_str_radix(&address, 16).map_err(StoreError::malformed)?;
            // They come oldest first, so the latest stays.
            erasures.0.insert(fingerprint, time(until)?);
            Ok(())
        };
        self.each_item(Table::Summaries, PARTITION, SortKeys::Between(&first, "~"), add).await?;
        Ok(erasures)
    }
}

fn position(time: Timestamp) -> String {
    format!("{:0TIME_DIGITS$}", time.as_millisecond().max(0))
}
