//! Counting leaves notes of the totals that it has written, from which the link index takes them.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use linnet_domain::{ClickTotals, Cursor, LinkId, LinkKey, ShardId, Subtotal, Workspace};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::summary_item::BUCKETS;
use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Query, Table};
use crate::links::link_item::{domain_name, link_key};
use crate::{Result, Store, StoreError};

/// From each bucket.
const NOTES_AT_ONCE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct CountedLink {
    pub workspace: Option<Workspace>,
    pub key: LinkKey,
    pub created_at: Timestamp,
    /// See [`LinkId::checksum`].
    pub id_checksum: u32,
    pub subtotal: Subtotal,
}

/// A walk through the notes. It goes by their links' ids, so a link that is in several is met about once.
pub struct ClickNotes {
    /// The buckets that have more, and where each goes on.
    unread: Vec<(String, Option<Cursor>)>,
    taken: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct NoteItem {
    /// Groups, in postcard's format.
    counted: ByteBuf,
}

#[derive(Serialize, Deserialize)]
struct Group<'a> {
    workspace: Option<&'a str>,
    domain: &'a str,
    shard: u64,
    is_head: bool,
    links: Vec<Entry<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Entry<'a> {
    code: &'a str,
    /// In milliseconds from the entry before.
    created_after: i64,
    id_checksum: [u8; 4],
    revision: u64,
    people: u64,
    bots: u64,
}

impl CountedLink {
    /// With the longest keys, so many fit into an item.
    pub const IN_A_NOTE: usize = 400;
}

impl Default for ClickNotes {
    fn default() -> Self {
        Self {
            unread: (0..BUCKETS).map(|each| (partition(each), None)).collect(),
            taken: Vec::new(),
        }
    }
}

impl ClickNotes {
    pub fn has_more(&self) -> bool {
        !self.unread.is_empty()
    }
}

impl Store {
    /// Takes notes of one shard, each with the id of its first link. Call it once their totals are written.
    pub async fn note_counted_links(
        &self,
        shard: ShardId,
        notes: impl Iterator<Item = (&LinkId, Vec<CountedLink>)>,
    ) -> Result<()> {
        let puts = notes.map(|(first, links)| {
            let sort = format!("{first}#{:016x}", rand::random::<u64>());
            let key = Key::new(partition(shard.0 % BUCKETS), sort);
            Item::new(key, &NoteItem { counted: pack(&links)?.into() }).map(Change::put)
        });
        let puts = puts.collect::<Result<_>>()?;
        self.backend.commit_each(Table::Summaries, puts).await.map(drop)
    }

    /// A note that is damaged has no links.
    pub async fn next_counted_links(&self, notes: &mut ClickNotes) -> Result<Vec<CountedLink>> {
        let buckets = std::mem::take(&mut notes.unread);
        let reads = buckets.iter().map(|(partition, after)| {
            let after = after.as_ref().map(|cursor| cursor.0.as_str());
            let query = Query { after, ..Query::new(partition, NOTES_AT_ONCE) };
            self.backend.query(Table::Summaries, query)
        });
        let pages = try_join_all(reads).await?;
        let mut links = Vec::new();
        for ((partition, _), page) in buckets.into_iter().zip(pages) {
            notes.unread.extend(page.next.map(|next| (partition, Some(next))));
            for item in page.items {
                let noted = item.decode().and_then(|note: NoteItem| unpack(&note.counted));
                links.extend(noted.unwrap_or_default());
                notes.taken.push(item.key);
            }
        }
        Ok(links)
    }

    /// Deletes the notes that have been read so far.
    pub async fn forget_counted_links(&self, notes: &mut ClickNotes) -> Result<()> {
        let deletes = notes.taken.drain(..).map(Change::delete).collect();
        self.backend.commit_each(Table::Summaries, deletes).await.map(drop)
    }
}

fn pack(links: &[CountedLink]) -> Result<Vec<u8>> {
    fn group_of(link: &CountedLink) -> (Option<&str>, &str, u64, bool) {
        let Subtotal { shard, is_head, .. } = link.subtotal;
        let workspace = link.workspace.as_ref().map(Workspace::as_str);
        (workspace, domain_name(&link.key.domain), shard.0, is_head)
    }
    let mut previous = 0;
    let groups = links.chunk_by(|one, other| group_of(one) == group_of(other)).map(|links| {
        let entries = links.iter().map(|link| {
            let created_at = link.created_at.as_millisecond();
            Entry {
                code: link.key.code.as_str(),
                created_after: created_at - std::mem::replace(&mut previous, created_at),
                id_checksum: link.id_checksum.to_le_bytes(),
                revision: link.subtotal.revision,
                people: link.subtotal.clicks.people,
                bots: link.subtotal.clicks.bots,
            }
        });
        let (workspace, domain, shard, is_head) = group_of(&links[0]);
        Group { workspace, domain, shard, is_head, links: entries.collect() }
    });
    postcard::to_allocvec(&groups.collect::<Vec<_>>()).map_err(StoreError::malformed)
}

fn unpack(bytes: &[u8]) -> Result<Vec<CountedLink>> {
    let groups: Vec<Group<'_>> = postcard::from_bytes(bytes).map_err(StoreError::malformed)?;
    let mut links = Vec::new();
    let mut created_at = 0_i64;
    for Group { workspace, domain, shard, is_head, links: entries } in groups {
        for Entry { code, created_after, id_checksum, revision, people, bots } in entries {
            created_at = created_at.saturating_add(created_after);
            let clicks = ClickTotals { people, bots };
            links.push(CountedLink {
                workspace: workspace.map(Workspace::from_stored),
                key: link_key(domain, code),
                created_at: time(created_at)?,
                id_checksum: u32::from_le_bytes(id_checksum),
                subtotal: Subtotal { shard: ShardId(shard), is_head, revision, clicks },
            });
        }
    }
    Ok(links)
}

fn partition(bucket: u64) -> String {
    format!("clicked#{bucket}")
}
