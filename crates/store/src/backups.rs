//! What a backup has to know about items: which ones it leaves out, and how they are put back.

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::Pause;
use serde::Serialize;

use crate::backend::{Attributes, Change, Condition, Item, Key, Read, Table};
use crate::links::{backfill, click_limits, index_build, link_item};
use crate::summaries::intake::{drain, log_delivery};
use crate::summaries::{hashing_secret, head_item, heads, summary_item};
use crate::{Backend, Result, Store, Write, webhooks};

/// A stack has these once it has started, or root has signed in to look at it.
const IN_AN_EMPTY_STORE: [&str; 4] = ["backfill", "names", "session", "audit"];

/// By their sort keys.
const ADDRESS_ITEMS: [&str; 3] = ["link", "spelling", "domain"];

/// Marks a restore that has begun and not ended.
#[derive(Serialize)]
struct RestoreItem<'a> {
    backup: &'a str,
}

impl Store {
    /// Returns false if the store holds data, unless that is from an unfinished restore of the same backup.
    pub async fn begin_restore(&self, backup: &str) -> Result<bool> {
        if let Some(mark) = self.backend.get(Table::Links, restore_key(), Read::Consistent).await? {
            return Ok(mark.has("backup", backup));
        }
        let mut after = None;
        loop {
            let items;
            (items, after) = self.backend.scan(Table::Links, after).await?;
            if !items.iter().all(|item| IN_AN_EMPTY_STORE.contains(&kind_of(&item.key))) {
                return Ok(false);
            } else if after.is_none() {
                break;
            }
        }
        let mark =
            Change::Put(Item::new(restore_key(), &RestoreItem { backup })?, Condition::Absent);
        let forget_backfill = Change::delete(backfill::key());
        Ok(self.commit(vec![mark, forget_backfill]).await? == Write::Done)
    }

    /// Overwrites nothing of users'. Returns the keys of the links table at which something else had come meanwhile.
    pub async fn restore_items(&self, table: Table, mut items: Vec<Item>) -> Result<Vec<Key>> {
        let is_note = |key: &Key| *key == backfill::key() || kind_of(key) == "names";
        let notes =
            items.extract_if(.., |item| table == Table::Links && is_note(&item.key)).collect();
        put_all(&*self.backend, table, notes, || Condition::Always).await?;
        let taken = put_all(&*self.backend, table, items, || Condition::Absent).await?;
        Ok(if table == Table::Links { taken } else { Vec::new() })
    }

    pub async fn finish_restore(&self) -> Result<()> {
        // The backup may have counts that are still to be copied, and its totals came after its links.
        self.commit(own_notes().map(Change::delete).into()).await.map(drop)
    }
}

/// Returns the keys at which the condition failed because a different item was there.
pub async fn put_all(
    to: &dyn Backend,
    table: Table,
    items: Vec<Item>,
    condition: fn() -> Condition,
) -> Result<Vec<Key>> {
    let puts = stream::iter(items).map(|item| async move {
        let failed = to.commit(table, vec![Change::Put(item.clone(), condition())]).await?;
        Ok(failed.filter(|failed| failed.found.as_ref() != Some(&item)).map(|_| item.key))
    });
    let taken = puts.buffer_unordered(to.writes_at_once()).try_filter_map(async |key| Ok(key));
    taken.try_collect().await
}

/// The others belong to one deployment, or travel in the backup's head.
pub fn is_backed_up(table: Table, key: &Key) -> bool {
    match table {
        Table::Links => {
            !matches!(kind_of(key), "restore" | "backfill") || !own_notes().contains(key)
        }
        Table::Summaries => {
            *key != hashing_secret::key()
                && !matches!(kind_of(key), "log-files" | "log-file" | "clicked" | drain::PARTITION)
        }
        Table::Limits => *key != log_delivery::key(),
        Table::Index => false,
    }
}

/// Pauses an item that is a running webhook, and returns whether it did.
pub fn pause_restored_webhook(table: Table, item: &mut Item) -> Result<bool> {
    let is_webhook = table == Table::Links && item.key.partition == webhooks::LIST;
    if !is_webhook || item.is_damaged() || item.text("pause").is_some() {
        return Ok(false);
    }
    let mut attributes: Attributes = item.unpack()?;
    attributes.insert("pause".to_owned(), Pause::Restored.to_string().into());
    item.packed = Item::new(item.key.clone(), &attributes)?.packed;
    Ok(true)
}

pub fn is_link(table: Table, key: &Key) -> bool {
    (table, kind_of(key), key.sort.as_str()) == (Table::Links, "link", "link")
}

/// Whether a visitor's address is resolved by it. Without such an item, the address would be free, or lead elsewhere.
pub fn holds_an_address(table: Table, key: &Key) -> bool {
    table == Table::Links && ADDRESS_ITEMS.contains(&key.sort.as_str())
}

/// Reads a link or a summary in full, and any other item as far as all have in common.
pub fn check_item(table: Table, item: &Item) -> Result<()> {
    let is_summary = ["day#", "all#"].iter().any(|period| item.key.sort.starts_with(period));
    let is_head = [heads::HEAD, heads::PAGE].iter().any(|kind| item.key.sort.starts_with(kind));
    match (table, kind_of(&item.key)) {
        _ if is_link(table, &item.key) => link_item::decode(item).map(drop),
        (Table::Summaries, "link" | "workspace" | "tag" | "missed") if is_summary => {
            summary_item::decode(item).map(drop)
        }
        (Table::Summaries, "link") if is_head => head_item::decode(item).map(drop),
        // Counting has set it aside, and said so.
        (_, "damaged") => Ok(()),
        _ => item.decode::<Attributes>().map(drop),
    }
}

fn kind_of(key: &Key) -> &str {
    key.partition.split('#').next().unwrap_or_default()
}

/// What one deployment has done to its own tables.
fn own_notes() -> [Key; 3] {
    [restore_key(), click_limits::progress_key(), index_build::key()]
}

fn restore_key() -> Key {
    Key::new("restore", "unfinished")
}
