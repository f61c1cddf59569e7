//! How the link index learns which links to read again.
//!
//! An edit comes by the links table's stream or, on one machine, by its change log. A click comes by a note that
//! counting leaves in the summaries table.

use std::collections::BTreeSet;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use linnet_domain::{Link, LinkKey, ShardId, Workspace};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::click_limits;
use super::link_item::{self, domain_name, link_key};
use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Query, Read, Table};
use crate::summaries::summary_item::BUCKETS;
use crate::{Result, Store, StoreError};

/// With the longest keys, they fit into an item.
const LINKS_A_NOTE: usize = 400;
const NOTES_AT_ONCE: usize = 250;
const KEYS_A_READ: usize = 100;
const READS_AT_ONCE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangedLink {
    pub workspace: Option<Workspace>,
    pub key: LinkKey,
    /// `None` if it was only visited.
    pub created_at: Option<Timestamp>,
}

/// The oldest notes of counting.
#[derive(Default)]
pub struct ClickedLinks {
    pub links: Vec<ChangedLink>,
    pub has_more: bool,
    notes: Vec<Key>,
}

/// What a link and the count of its click limit both say of it.
#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub(super) struct Names<'a> {
    workspace: Option<&'a str>,
    domain: &'a str,
    code: &'a str,
    created_at: Option<i64>,
}

#[derive(Serialize, Deserialize)]
struct NoteItem {
    links: ByteBuf,
}

type Packed<'a> = (Option<&'a str>, &'a str, &'a str, Option<i64>);

impl ChangedLink {
    /// For an item of the links table, as it was before a write or is after it. Most concern no link.
    pub fn of(item: &Item) -> Option<Self> {
        if ![link_item::SORT_KEY, click_limits::COUNT].contains(&item.key.sort.as_str()) {
            return None;
        }
        let Names { workspace, domain, code, created_at } = item.unpack().ok()?;
        Self::unpacked((workspace, domain, code, created_at)).ok()
    }

    pub fn pack(changes: &[Self]) -> Result<Vec<u8>> {
        let packed: Vec<_> = changes.iter().map(Self::packed).collect();
        rmp_serde::to_vec(&packed).map_err(StoreError::malformed)
    }

    pub fn unpack(bytes: &[u8]) -> Result<Vec<Self>> {
        let packed: Vec<Packed<'_>> =
            rmp_serde::from_slice(bytes).map_err(StoreError::malformed)?;
        packed.into_iter().map(Self::unpacked).collect()
    }

    fn packed(&self) -> Packed<'_> {
        let workspace = self.workspace.as_ref().map(Workspace::as_str);
        let created_at = self.created_at.map(Timestamp::as_millisecond);
        (workspace, domain_name(&self.key.domain), self.key.code.as_str(), created_at)
    }

    fn unpacked((workspace, domain, code, created_at): Packed<'_>) -> Result<Self> {
        let workspace = workspace.map(Workspace::from_stored);
        Ok(Self {
            workspace,
            key: link_key(domain, code),
            created_at: created_at.map(time).transpose()?,
        })
    }
}

impl<'a> Names<'a> {
    pub fn of_visited(Link { workspace, key, .. }: &'a Link) -> Self {
        let workspace = workspace.as_ref().map(Workspace::as_str);
        Self {
            workspace,
            domain: domain_name(&key.domain),
            code: key.code.as_str(),
            created_at: None,
        }
    }
}

impl Store {
    /// For each key, in order: its link as it is now, or why that cannot be read.
    pub async fn links_at(&self, keys: &[LinkKey]) -> Result<Vec<Option<Result<Link>>>> {
        let reads: Vec<_> = keys.chunks(KEYS_A_READ).map(|keys| self.some_links_at(keys)).collect();
        stream::iter(reads).buffered(READS_AT_ONCE).try_concat().await
    }

    /// Call it once their totals are written.
    pub async fn note_clicked_links(&self, shard: ShardId, links: &[ChangedLink]) -> Result<()> {
        let notes = links.chunks(LINKS_A_NOTE).map(|links| {
            let key = Key::new(partition(shard.0 % BUCKETS), self.sortable_id(Timestamp::now()));
            Item::new(key, &NoteItem { links: ChangedLink::pack(links)?.into() }).map(Change::put)
        });
        self.commit_each_summary(notes.collect::<Result<_, _>>()?).await
    }

    /// A note that is damaged has no links.
    pub async fn clicked_links(&self) -> Result<ClickedLinks> {
        let partitions: Vec<_> = (0..BUCKETS).map(partition).collect();
        let reads = partitions
            .iter()
            .map(|each| self.backend.query(Table::Summaries, Query::new(each, NOTES_AT_ONCE)));
        let mut clicked = ClickedLinks::default();
        let mut links = BTreeSet::new();
        for page in try_join_all(reads).await? {
            clicked.has_more |= page.next.is_some();
            for item in page.items {
                let noted =
                    item.decode().and_then(|note: NoteItem| ChangedLink::unpack(&note.links));
                links.extend(noted.unwrap_or_default());
                clicked.notes.push(item.key);
            }
        }
        Ok(ClickedLinks { links: links.into_iter().collect(), ..clicked })
    }

    pub async fn forget_clicked_links(&self, clicked: ClickedLinks) -> Result<()> {
        self.commit_each_summary(clicked.notes.into_iter().map(Change::delete).collect()).await
    }

    async fn some_links_at(&self, keys: &[LinkKey]) -> Result<Vec<Option<Result<Link>>>> {
        let keys: Vec<_> = keys.iter().map(link_item::key).collect();
        let items = self
            .backend
            .get_many(Table::Links, keys.iter().cloned().collect(), Read::Consistent)
            .await?;
        let items: foldhash::HashMap<_, _> = items.iter().map(|item| (&item.key, item)).collect();
        Ok(keys.iter().map(|key| items.get(key).copied().map(link_item::decode)).collect())
    }

    async fn commit_each_summary(&self, changes: Vec<Change>) -> Result<()> {
        let commits: Vec<_> =
            changes.into_iter().map(|change| self.commit_summaries(vec![change])).collect();
        let outcomes = stream::iter(commits).buffer_unordered(self.writes_at_once());
        outcomes.try_collect::<Vec<_>>().await.map(drop)
    }
}

fn partition(bucket: u64) -> String {
    format!("clicked#{bucket}")
}
