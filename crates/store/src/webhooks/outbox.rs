//! Events that wait for a webhook, in the order in which they are due.
//!
//! An event is in the table of the change that it tells of: a link's among the links, and clicks among the summaries.
//!
//! When a link's event is put off, a *hold* says until when. The link's later events are put off to that same
//! time, where their ids sort them behind it. So one link's events keep their order, and no other link waits.

use std::collections::HashMap;
use std::io::{Read as _, read_to_string};

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use linnet_domain::{Delivery, EventContent, EventType, LinkId, WebhookId};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::backend::item::{REVISION, bucket_of, is_default, time};
use crate::backend::{Change, Condition, Item, Key, Predicate, Query, Read, SortKeys, Table};
use crate::links::link_item::{self, TIME_DIGITS};
use crate::{LinkEvent, Result, Store, StoreError, Write};

/// An import makes more links in a second than one partition takes.
const LINK_LANES: usize = 8;
const CLICK_LANES: usize = 2;
/// How long an event waits for a webhook that is paused.
pub(super) const KEPT_SECONDS: i64 = 7 * 86_400;
/// A lane's events, whose sort keys begin with a time. Its holds and what is unreadable come after them.
pub(super) const EVENTS: SortKeys<'static> = SortKeys::Between("0", "9~");

/// One of a webhook's queues, which are sent side by side. All events of one link are in the same lane,
/// which keeps them in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    pub(super) table: Table,
    number: usize,
}

/// A delivery, and where it waits.
pub struct Queued {
    pub delivery: Delivery,
    pub due_at: Timestamp,
    lane: Lane,
    key: Key,
    /// Counts the erasures that have rewritten it, so that a retry cannot put their text back.
    revision: u64,
}

/// The events that wait for a webhook.
#[derive(Default)]
pub struct Backlog {
    /// In the order in which they are due.
    pub first: Vec<Queued>,
    pub has_more: bool,
}

/// Until when the events of some links are put off.
pub struct Holds(HashMap<LinkId, Timestamp>);

#[derive(Serialize, Deserialize)]
struct HoldItem {
    link: String,
    until: i64,
    ttl: i64,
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
    /// Eight bytes for each click.
    #[serde(default, skip_serializing_if = "is_default")]
    addresses: ByteBuf,
    #[serde(default, skip_serializing_if = "is_default")]
    rev: u64,
    failures: u32,
    failing_since: Option<i64>,
    ttl: i64,
}

impl Lane {
    pub fn all() -> impl Iterator<Item = Self> {
        let lanes = |table, count| (0..count).map(move |number| Self { table, number });
        lanes(Table::Links, LINK_LANES).chain(lanes(Table::Summaries, CLICK_LANES))
    }

    pub(super) fn of_link(link: &LinkId) -> Self {
        Self { table: Table::Links, number: bucket_of(link.as_str(), LINK_LANES) }
    }

    pub(super) fn partition(self, webhook: &WebhookId) -> String {
        format!("outbox#{webhook}#{}", self.number)
    }
}

impl Holds {
    /// The time to which an event has to be put off, because an earlier one of its link was.
    pub fn on(&self, queued: &Queued) -> Option<Timestamp> {
        self.0.get(queued.link()?).copied().filter(|&until| until > queued.due_at)
    }

    pub fn extend_to(&mut self, queued: &Queued, until: Timestamp) {
        self.0.extend(queued.link().map(|link| (link.clone(), until)));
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
    ) -> Result<Vec<Queued>> {
        let partition = &lane.partition(webhook);
        let read = async |first: &str, last: &str| {
            let sort_keys = SortKeys::Between(first, last);
            let query = Query { sort_keys, ..Query::new(partition, limit) };
            self.backend.query(lane.table, query).await.map(|page| page.items)
        };
        // What was queued before the clock was set back is older than everything else.
        let mut items = read(&sort_key(now + Delivery::NEVER_DUE_AFTER, "~"), "9~").await?;
        if items.is_empty() {
            items = read("0", &sort_key(now, "~")).await?;
        }
        let mut due = Vec::new();
        for item in items {
            match Queued::decode(&item, lane) {
                Ok(queued) => due.push(Queued { due_at: queued.due_at.min(now), ..queued }),
                Err(error) => {
                    let aside =
                        Key::new(&item.key.partition, format!("unreadable#{}", item.key.sort));
                    let delete = Change::delete(item.key.clone());
                    let put = Change::put(Item { key: aside, ..item });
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

    /// At most `limit` of them, whether they are due or not.
    pub async fn backlog(&self, webhook: &WebhookId, limit: usize) -> Result<Backlog> {
        let read = async |lane: Lane| {
            let partition = lane.partition(webhook);
            let query = Query { sort_keys: EVENTS, ..Query::new(&partition, limit + 1) };
            self.backend.query(lane.table, query).await.map(|page| (lane, page))
        };
        let mut backlog = Backlog::default();
        for (lane, page) in try_join_all(Lane::all().map(read)).await? {
            backlog.has_more |= page.next.is_some();
            // One that cannot be read is never sent.
            backlog.first.extend(page.items.iter().flat_map(|item| Queued::decode(item, lane)));
        }
        backlog.first.sort_by(|one, other| one.key.sort.cmp(&other.key.sort));
        backlog.has_more |= backlog.first.len() > limit;
        backlog.first.truncate(limit);
        Ok(backlog)
    }

    /// Those on the links of these events.
    pub async fn holds(&self, events: &[Queued], now: Timestamp) -> Result<Holds> {
        let keys = events.iter().filter_map(Queued::hold_key).collect();
        let mut holds = HashMap::new();
        for item in self.backend.get_many(Table::Links, keys, Read::Consistent).await? {
            let HoldItem { link, until, .. } = item.decode()?;
            holds.insert(LinkId::from_stored(link), time(until)?);
        }
        holds.retain(|_, &mut until| until < now + Delivery::NEVER_DUE_AFTER);
        Ok(Holds(holds))
    }

    pub async fn remove_delivery(&self, queued: Queued) -> Result<()> {
        let delete = Change::delete(queued.key);
        self.backend.commit(queued.lane.table, vec![delete]).await.map(drop)
    }

    /// Stores the delivery as it is now, for a later time, and holds its link's other events until then.
    /// Lost if an erasure or another process has dealt with it.
    pub async fn postpone_delivery(&self, queued: Queued, due_at: Timestamp) -> Result<Write> {
        let later =
            encode(queued.key.partition.clone(), &queued.delivery, due_at, queued.revision)?;
        let mut changes = if later.key == queued.key {
            vec![Change::Put(later, queued.is_unchanged())]
        } else {
            vec![Change::Delete(queued.key.clone(), queued.is_unchanged()), Change::put(later)]
        };
        if let Some((key, link)) = queued.hold_key().zip(queued.link()) {
            let hold = HoldItem {
                link: link.to_string(),
                until: due_at.as_millisecond(),
                ttl: due_at.as_second() + KEPT_SECONDS,
            };
            changes.push(Change::put(Item::new(key, &hold)?));
        }
        Ok(self.backend.commit(queued.lane.table, changes).await?.into())
    }

    /// Stores the delivery as it is now, in its place.
    pub(super) async fn rewrite_delivery(&self, queued: Queued) -> Result<Write> {
        let partition = queued.key.partition.clone();
        let item = encode(partition, &queued.delivery, queued.due_at, queued.revision + 1)?;
        let put = Change::Put(item, queued.is_unchanged());
        Ok(self.backend.commit(queued.lane.table, vec![put]).await?.into())
    }

    pub(crate) fn link_delivery(&self, webhook: &WebhookId, event: &LinkEvent) -> Result<Change> {
        let lane = Lane::of_link(&event.link.id);
        let content = EventContent::Link(Box::new(event.link.clone()));
        put(webhook, lane, &self.new_delivery(event.event, event.at, content))
    }

    pub(super) fn click_delivery(
        &self,
        webhook: &WebhookId,
        data: &str,
        addresses: &[u64],
        now: Timestamp,
    ) -> Result<Change> {
        let mut delivery =
            self.new_delivery(EventType::LinkClicked, now, EventContent::Data(data.to_owned()));
        delivery.addresses = addresses.to_vec();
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
        Delivery {
            id,
            event,
            happened_at,
            content,
            addresses: Vec::new(),
            failures: 0,
            failing_since: None,
        }
    }
}

impl Queued {
    pub(super) fn decode(stored: &Item, lane: Lane) -> Result<Self> {
        let item: DeliveryItem = stored.decode()?;
        let due_at = stored.key.sort.get(..TIME_DIGITS).unwrap_or_default().parse();
        Ok(Self {
            due_at: time(due_at.map_err(StoreError::malformed)?)?,
            lane,
            key: stored.key.clone(),
            revision: item.rev,
            delivery: decode(stored, item)?,
        })
    }

    fn link(&self) -> Option<&LinkId> {
        self.delivery.link().map(|link| &link.id)
    }

    fn hold_key(&self) -> Option<Key> {
        Some(Key::new(&self.key.partition, format!("hold#{}", self.link()?)))
    }

    fn is_unchanged(&self) -> Condition {
        let revision = match self.revision {
            0 => Predicate::Lacks(REVISION),
            revision => Predicate::Equals(REVISION, revision.into()),
        };
        Condition::All(vec![Predicate::Equals("id", self.delivery.id.as_str().into()), revision])
    }
}

fn put(webhook: &WebhookId, lane: Lane, delivery: &Delivery) -> Result<Change> {
    Ok(Change::put(encode(lane.partition(webhook), delivery, delivery.happened_at, 0)?))
}

fn sort_key(due_at: Timestamp, id: &str) -> String {
    format!("{:0TIME_DIGITS$}#{id}", due_at.as_millisecond())
}

fn encode(
    partition: String,
    delivery: &Delivery,
    due_at: Timestamp,
    revision: u64,
) -> Result<Item> {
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
        addresses: delivery
            .addresses
            .iter()
            .flat_map(|each| each.to_be_bytes())
            .collect::<Vec<_>>()
            .into(),
        rev: revision,
        failures: delivery.failures,
        failing_since: delivery.failing_since.map(Timestamp::as_millisecond),
        ttl: due_at.as_second() + KEPT_SECONDS,
    };
    Item::new(Key::new(partition, sort_key(due_at, &delivery.id)), &fields)
}

fn decode(stored: &Item, item: DeliveryItem) -> Result<Delivery> {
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
        addresses: item.addresses.as_chunks().0.iter().copied().map(u64::from_be_bytes).collect(),
        failures: item.failures,
        failing_since: item.failing_since.map(time).transpose()?,
    })
}
