//! The statements that read and write items.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use jiff::Timestamp;
use linnet_domain::{Cursor, Page};
use linnet_store::backend::{Item, Key, MAX_PAGE_BYTES, Query, SortKeys, Table};
use linnet_store::{holds_an_address, shorthand};
use rusqlite::ErrorCode::DatabaseCorrupt;
use rusqlite::{Connection, Params, Result, Row, params};
use serde::Deserialize;

use crate::change_log::Changes;
use crate::integrity::checksum;
use crate::schema::IS_INDEXED_TWICE;

/// In the order that [`keyed_item`] expects.
pub const COLUMNS: &str = "format, attributes, checksum, pk, sk";
const GET: &str = "SELECT format, attributes, checksum FROM items WHERE pk = ? AND sk = ?";
static GET_AGAIN: LazyLock<String> = LazyLock::new(|| {
    format!(
        "SELECT {COLUMNS} FROM items INDEXED BY second_keys WHERE pk = ? AND {IS_INDEXED_TWICE}"
    )
});
const SCAN_ITEMS: usize = 1_000;

/// The attributes that have a column too.
#[derive(Default, Deserialize)]
struct Indexed<'a> {
    ttl: Option<i64>,
    list_pk: Option<&'a str>,
    list_sk: Option<&'a str>,
}

/// An item that is indexed twice is absent only if both indexes say so, and damaged only if neither leads to it.
pub fn get(db: &Connection, table: Table, key: Key) -> Result<Option<Item>> {
    let found = db.prepare_cached(GET).and_then(|mut statement| {
        let mut rows = statement.query([&key.partition, &key.sort])?;
        Ok(rows.next()?.map(|row| content(&key, row)))
    });
    let found = match found {
        Err(error) if error.sqlite_error_code() == Some(DatabaseCorrupt) => Some(None),
        found => found?,
    };
    if let Some(Some((format, packed))) = found {
        return Ok(Some(Item { key, format, packed }));
    }
    let mut exists = found.is_some();
    if holds_an_address(table, &key) {
        let mut statement = db.prepare_cached(&GET_AGAIN)?;
        let mut rows = statement.query([&key.partition])?;
        while let Some(row) = rows.next()? {
            if let Some((format, packed)) = content(&key, row) {
                return Ok(Some(Item { key, format, packed }));
            }
            // A link and its pointer share their partition.
            exists |= text(row, 4) == key.sort;
        }
    }
    Ok(exists.then(|| Item::damaged(key)))
}

/// One transaction takes the file's locks once for all the keys.
pub fn get_many(db: &Connection, table: Table, keys: BTreeSet<Key>) -> Result<Vec<Item>> {
    db.prepare_cached("BEGIN")?.execute([])?;
    let items = get_each(db, table, keys);
    db.prepare_cached("ROLLBACK")?.execute([])?;
    items
}

/// For a connection that is in a transaction already.
pub fn get_each(db: &Connection, table: Table, keys: BTreeSet<Key>) -> Result<Vec<Item>> {
    keys.into_iter().filter_map(|key| get(db, table, key).transpose()).collect()
}

pub fn query(db: &Connection, query: Query<'_>) -> Result<Page<Item>> {
    let Query { partition, sort_keys, after, limit, backwards, read: _ } = query;
    let highest_after = |prefix: &str| format!("{prefix}{}", char::MAX);
    let (mut first, mut last) = match sort_keys {
        SortKeys::All => ("", highest_after("")),
        SortKeys::Prefix(prefix) => (prefix, highest_after(prefix)),
        SortKeys::Between(first, last) => (first, last.to_owned()),
    };
    match after {
        Some(after) if backwards => last = last.min(after.to_owned()),
        Some(after) => first = first.max(after),
        None => {}
    }
    let sql = format!(
        "SELECT {COLUMNS} FROM items WHERE pk = ? AND sk BETWEEN ? AND ? AND sk IS NOT ? ORDER BY sk {}",
        if backwards { "DESC" } else { "ASC" }
    );
    let (items, has_more) = page(db, &sql, params![partition, first, last, after], limit)?;
    let next = items.last().filter(|_| has_more).map(|last| Cursor(last.key.sort.clone()));
    Ok(Page { items, next })
}

pub fn query_listing(
    db: &Connection,
    partition: &str,
    before: &str,
    limit: usize,
) -> Result<Page<Item>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM items WHERE list_pk = ? AND list_sk < ? ORDER BY list_sk DESC"
    );
    let (items, has_more) = page(db, &sql, [partition, before], limit)?;
    let position = items.last().filter(|_| has_more).and_then(|last| indexed(last).list_sk);
    let next = position.map(|position| Cursor(position.to_owned()));
    Ok(Page { items, next })
}

pub fn scan(db: &Connection, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
    let Key { partition, sort } = after.unwrap_or(Key::new("", ""));
    // The second comparison is made for each row. A damaged index could otherwise lead back, and round in circles.
    let sql = format!(
        "SELECT {COLUMNS} FROM items WHERE (pk, sk) > (?1, ?2) AND (+pk, +sk) > (?1, ?2) ORDER BY pk, sk"
    );
    let (items, has_more) = page(db, &sql, [partition, sort], SCAN_ITEMS)?;
    let next = items.last().filter(|_| has_more).map(|last| last.key.clone());
    Ok((items, next))
}

pub fn stored_links(
    db: &Connection,
    before: Option<u64>,
    limit: usize,
) -> Result<(Vec<Item>, Option<u64>)> {
    let sql = format!(
        "SELECT {COLUMNS}, rowid FROM items WHERE rowid < ? AND +sk = 'link' ORDER BY rowid DESC LIMIT ?"
    );
    let numbered = |row: &Row<'_>| Ok((keyed_item(row), row.get::<_, u64>(5)?));
    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement.query_map(params![before.unwrap_or(u64::MAX >> 1), limit], numbered)?;
    let (items, numbers): (Vec<_>, Vec<_>) = rows.collect::<Result<_>>()?;
    Ok((items, numbers.get(limit.saturating_sub(1)).copied()))
}

pub fn put(db: &Connection, item: &Item) -> Result<()> {
    let Item { key, format, packed } = item;
    let Indexed { ttl, list_pk, list_sk } = indexed(item);
    let short = shorthand::abbreviate(item);
    // [`stored_links`] needs no index to go through the links.
    let (list_pk, packed) = short.as_ref().map_or((list_pk, packed), |short| (None, short));
    let list_sk = list_pk.and(list_sk);
    let sum = checksum::of(key.partition.as_bytes(), key.sort.as_bytes(), *format, packed);
    let sql = "INSERT INTO items (pk, sk, format, ttl, list_pk, list_sk, attributes, checksum)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO UPDATE
               SET format = ?3, ttl = ?4, list_pk = ?5, list_sk = ?6, attributes = ?7, checksum = ?8";
    let values = params![key.partition, key.sort, format, ttl, list_pk, list_sk, packed, sum];
    db.prepare_cached(sql)?.execute(values).map(drop)
}

pub fn delete(db: &Connection, key: &Key) -> Result<()> {
    let sql = "DELETE FROM items WHERE pk = ? AND sk = ?";
    db.prepare_cached(sql)?.execute([&key.partition, &key.sort]).map(drop)
}

pub fn delete_some_expired(db: &Connection, table: Table, now: Timestamp) -> Result<usize> {
    // The index and the row must agree that it has expired.
    let sql = format!(
        "DELETE FROM items WHERE (pk, sk) IN (SELECT pk, sk FROM items WHERE ttl < ?1 LIMIT 1000)
         AND +ttl < ?1 RETURNING {COLUMNS}"
    );
    let transaction = db.unchecked_transaction()?;
    let deleted: Vec<_> =
        (db.prepare(&sql)?.query_map([now.as_second()], |row| Ok(keyed_item(row)))?)
            .collect::<Result<_>>()?;
    let mut changes = Changes::new(table);
    deleted.iter().for_each(|item| changes.add(item));
    changes.write(db)?;
    transaction.commit()?;
    Ok(deleted.len())
}

/// Also says whether more rows follow. If so, it ends with a whole item, by whose key the next page can be found.
fn page(
    db: &Connection,
    sql: &str,
    values: impl Params,
    limit: usize,
) -> Result<(Vec<Item>, bool)> {
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query(values)?;
    let mut items = Vec::<Item>::new();
    let mut bytes = 0;
    while let Some(row) = rows.next()? {
        if (items.len() >= limit || bytes >= MAX_PAGE_BYTES)
            && !items.last().is_some_and(Item::is_damaged)
        {
            return Ok((items, true));
        }
        let item = keyed_item(row);
        bytes += item.packed.len();
        items.push(item);
    }
    Ok((items, false))
}

pub fn keyed_item(row: &Row<'_>) -> Item {
    let key = Key::new(text(row, 3), text(row, 4));
    match content(&key, row) {
        Some((format, packed)) => Item { key, format, packed },
        None => Item::damaged(key),
    }
}

/// A row's format and attributes, unless it is damaged or another key's.
fn content(key: &Key, row: &Row<'_>) -> Option<(u32, Vec<u8>)> {
    let format = row.get(0).ok()?;
    let stored = row.get_ref(1).ok()?.as_blob().ok()?;
    let sum = checksum::of(key.partition.as_bytes(), key.sort.as_bytes(), format, stored);
    // Only a file of 0.2.0 that is being backed up or checked has none.
    let is_whole = row.get::<_, Option<i32>>(2).ok()?.is_none_or(|stated| stated == sum);
    is_whole.then(|| (format, shorthand::expand(key, stored)))
}

pub fn text<'a>(row: &'a Row<'_>, column: usize) -> Cow<'a, str> {
    String::from_utf8_lossy(row.get_ref_unwrap(column).as_bytes().unwrap_or_default())
}

/// As in DynamoDB, an item whose attributes are of the wrong kind is in no index.
fn indexed(item: &Item) -> Indexed<'_> {
    item.unpack().unwrap_or_default()
}
