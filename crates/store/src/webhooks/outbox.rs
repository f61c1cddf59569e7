//! Events that wait for a webhook, in the order in which they are due.
//!
//! An event is in the table of the change that it tells of: a link's among the links, and clicks among the summaries.

use std::io::{Read as _, read_to_string};

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use jiff::Timestamp;
use linnet_domain::{Delivery, EventContent, EventType, WebhookId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::backend::item::{bucket_of, time};
use crate::backend::{Change, Item, Key, Query, Read, SortKeys, Table, Test, When};
use crate::links::link_item::{self, TIME_DIGITS};
use crate::{LinkEvent, Store, StoreError};

/// An import makes more links in a second than one partition takes.
const LINK_LANES: usize = 8;
const CLICK_LANES: usize = 2;
/// How long an event waits for a webhook that is paused.
const KEPT_SECONDS: i64 = 7 * 86_400;

/// One of a webhook's queues, which are sent side by side. All events of one link are in the same lane,
/// which keeps them in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    table: Table,
    number: usize,
}

/// A delivery, and where it waits.
pub struct Queued {
    pub delivery: Delivery,
    lane: Lane,
    key: Key,
}

#[derive(Serialize, Deserialize)]
struct DeliveryItem {
    id: String,
    event: String,
    happened_at: i64,
    /// A link's own item, packed. As attributes, it would be listed and would expire with the link.
    link: Option<ByteBuf>,
    /// JSON, compressed with zlib.
    data: Option<ByteBuf>,
    failures: u32,
    failing_since: Option<i64>,
    ttl: i64,
}

impl Lane {
    pub fn all() -> impl Iterator<Item = Self> {
        let lanes = |table, count| (0..count).map(move |number| Self { table, number });
        lanes(Table::Links, LINK_LANES).chain(lanes(Table::Summaries, CLICK_LANES))
    }

    fn partition(self, webhook: &WebhookId) -> String {
        format!("outbox#{webhook}#{}", self.number)
    }
}

impl Store {
    /// The earliest of a lane's deliveries that are due. One that cannot be read is an error once, and is then out of the way.
    pub async fn due_deliveries(
        &self,
        webhook: &WebhookId,
        lane: Lane,
        now: Timestamp,
        limit: usize,
    ) -> Result<Vec<Queued>, StoreError> {
        let query = Query {
            partition: &lane.partition(webhook),
            sort_keys: SortKeys::Between("0", &sort_key(now, "~")),
            after: None,
            limit,
            backwards: false,
            read: Read::Consistent,
        };
        let mut due = Vec::new();
        for item in self.backend.query(lane.table, query).await?.items {
            match decode(&item) {
                Ok(delivery) => due.push(Queued { delivery, lane, key: item.key }),
                Err(error) => {
                    let aside =
                        Key::new(&item.key.partition, format!("unreadable#{}", item.key.sort));
                    let delete = Change::Delete(item.key.clone(), When::Always);
                    let put = Change::Put(Item { key: aside, ..item }, When::Always);
                    return self
                        .backend
                        .commit(lane.table, vec![delete, put])
                        .await
                        .and(Err(error));
                }
            }
        }
        Ok(due)
    }

    pub async fn remove_delivery(&self, queued: Queued) -> Result<(), StoreError> {
        let delete = Change::Delete(queued.key, When::Always);
        self.backend.commit(queued.lane.table, vec![delete]).await.map(drop)
    }

    /// Stores the delivery as it is now, for a later time. If another process has dealt with it, this does nothing.
    pub async fn postpone_delivery(
        &self,
        queued: Queued,
        due_at: Timestamp,
    ) -> Result<(), StoreError> {
        let Queued { delivery, lane, key } = queued;
        let later = encode(key.partition.clone(), &delivery, due_at)?;
        let is_there = When::All(vec![Test::Equals("id", delivery.id.into())]);
        let changes = if later.key == key {
            vec![Change::Put(later, is_there)]
        } else {
            vec![Change::Delete(key, is_there), Change::Put(later, When::Always)]
        };
        self.backend.commit(lane.table, changes).await.map(drop)
    }

    pub(crate) fn link_delivery(
        &self,
        webhook: &WebhookId,
        event: &LinkEvent,
    ) -> Result<Change, StoreError> {
        let lane =
            Lane { table: Table::Links, number: bucket_of(event.link.id.as_str(), LINK_LANES) };
        let content = EventContent::Link(Box::new(event.link.clone()));
        put(webhook, lane, &self.new_delivery(event.event, event.at, content))
    }

    pub(super) fn click_delivery(
        &self,
        webhook: &WebhookId,
        data: &str,
        now: Timestamp,
    ) -> Result<Change, StoreError> {
        let delivery =
            self.new_delivery(EventType::LinkClicked, now, EventContent::Data(data.to_owned()));
        let lane = Lane { table: Table::Summaries, number: bucket_of(&delivery.id, CLICK_LANES) };
        put(webhook, lane, &delivery)
    }

    pub fn new_delivery(
        &self,
        event: EventType,
        happened_at: Timestamp,
        content: EventContent,
    ) -> Delivery {
        let id = format!("msg_{}", self.sortable_id(happened_at));
        Delivery { id, event, happened_at, content, failures: 0, failing_since: None }
    }
}

fn put(webhook: &WebhookId, lane: Lane, delivery: &Delivery) -> Result<Change, StoreError> {
    Ok(Change::Put(encode(lane.partition(webhook), delivery, delivery.happened_at)?, When::Always))
}

fn sort_key(due_at: Timestamp, id: &str) -> String {
    format!("{:0TIME_DIGITS$}#{id}", due_at.as_millisecond())
}

fn encode(partition: String, delivery: &Delivery, due_at: Timestamp) -> Result<Item, StoreError> {
    let (link, data) = match &delivery.content {
        EventContent::Link(link) => (Some(link_item::encode(link, link.revision)?.packed), None),
        EventContent::Data(json) => {
            let mut compressed = Vec::new();
            let mut encoder = ZlibEncoder::new(json.as_bytes(), Compression::fast());
            encoder.read_to_end(&mut compressed).map_err(StoreError::malformed)?;
            (None, Some(compressed))
        }
    };
    let fields = DeliveryItem {
        id: delivery.id.clone(),
        event: delivery.event.to_string(),
        happened_at: delivery.happened_at.as_millisecond(),
        link: link.map(ByteBuf::from),
        data: data.map(ByteBuf::from),
        failures: delivery.failures,
        failing_since: delivery.failing_since.map(Timestamp::as_millisecond),
        ttl: due_at.as_second() + KEPT_SECONDS,
    };
    Item::new(Key::new(partition, sort_key(due_at, &delivery.id)), &fields)
}

fn decode(stored: &Item) -> Result<Delivery, StoreError> {
    let item: DeliveryItem = stored.decode()?;
    let content = match item.link {
        Some(packed) => {
            let link =
                Item { key: stored.key.clone(), format: stored.format, packed: packed.into_vec() };
            EventContent::Link(Box::new(link_item::decode(&link)?))
        }
        None => {
            let json = read_to_string(ZlibDecoder::new(&item.data.unwrap_or_default()[..]));
            EventContent::Data(json.map_err(StoreError::malformed)?)
        }
    };
    Ok(Delivery {
        id: item.id,
        event: item.event.parse().map_err(StoreError::malformed)?,
        happened_at: time(item.happened_at)?,
        content,
        failures: item.failures,
        failing_since: item.failing_since.map(time).transpose()?,
    })
}
