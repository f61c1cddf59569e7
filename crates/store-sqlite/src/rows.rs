//! The statements that read and write items.

use std::collections::BTreeSet;

use jiff::Timestamp;
use linnet_domain::{Cursor, Page};
use linnet_store::backend::{Item, Key, MAX_PAGE_BYTES, Query, SortKeys, Table};
use linnet_store::shorthand;
use rusqlite::{Connection, Params, Result, Row, Statement, params};
use serde::Deserialize;

use crate::change_log::Changes;

const GET: &str = "SELECT format, attributes FROM items WHERE pk = ? AND sk = ?";
const SCAN_ITEMS: usize = 1_000;

/// The attributes that have a column too.
#[derive(Default, Deserialize)]
struct Indexed<'a> {
    ttl: Option<i64>,
    list_pk: Option<&'a str>,
    list_sk: Option<&'a str>,
}

pub fn get(db: &Connection, key: Key) -> Result<Option<Item>> {
    get_with(&mut *db.prepare_cached(GET)?, key)
}

/// One transaction takes the file's locks once for all the keys.
pub fn get_many(db: &Connection, keys: BTreeSet<Key>) -> Result<Vec<Item>> {
    db.prepare_cached("BEGIN")?.execute([])?;
    let items = get_each(db, keys);
    db.prepare_cached("ROLLBACK")?.execute([])?;
    items
}

/// For a connection that is in a transaction already.
pub fn get_each(db: &Connection, keys: BTreeSet<Key>) -> Result<Vec<Item>> {
    let mut statement = db.prepare_cached(GET)?;
    keys.into_iter().filter_map(|key| get_with(&mut statement, key).transpose()).collect()
}

fn get_with(statement: &mut Statement<'_>, key: Key) -> Result<Option<Item>> {
    let mut rows = statement.query([&key.partition, &key.sort])?;
    rows.next()?.map(|row| to_item(key, row)).transpose()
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
        "SELECT format, attributes, pk, sk FROM items
         WHERE pk = ? AND sk BETWEEN ? AND ? AND sk IS NOT ? ORDER BY sk {}",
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
    let sql = "SELECT format, attributes, pk, sk FROM items
               WHERE list_pk = ? AND list_sk < ? ORDER BY list_sk DESC";
    let (items, has_more) = page(db, sql, [partition, before], limit)?;
    let position = items.last().filter(|_| has_more).and_then(|last| indexed(last).list_sk);
    let next = position.map(|position| Cursor(position.to_owned()));
    Ok(Page { items, next })
}

pub fn scan(db: &Connection, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
    let Key { partition, sort } = after.unwrap_or(Key::new("", ""));
    let sql =
        "SELECT format, attributes, pk, sk FROM items WHERE (pk, sk) > (?, ?) ORDER BY pk, sk";
    let (items, has_more) = page(db, sql, [partition, sort], SCAN_ITEMS)?;
    let next = items.last().filter(|_| has_more).map(|last| last.key.clone());
    Ok((items, next))
}

/// It goes backwards, since a rewrite of the file can lower a row's number but never raise it.
pub fn stored_links(
    db: &Connection,
    before: Option<u64>,
    limit: usize,
) -> Result<(Vec<Item>, Option<u64>)> {
    let sql = "SELECT format, attributes, pk, sk, rowid FROM items
               WHERE rowid < ? AND sk = 'link' ORDER BY rowid DESC LIMIT ?";
    let numbered = |row: &Row<'_>| Ok((keyed_item(row)?, row.get::<_, u64>(4)?));
    let mut statement = db.prepare_cached(sql)?;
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
    let sql = "INSERT INTO items (pk, sk, format, ttl, list_pk, list_sk, attributes)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
               SET format = ?3, ttl = ?4, list_pk = ?5, list_sk = ?6, attributes = ?7";
    let values = params![key.partition, key.sort, format, ttl, list_pk, list_sk, packed];
    db.prepare_cached(sql)?.execute(values).map(drop)
}

pub fn delete(db: &Connection, key: &Key) -> Result<()> {
    let sql = "DELETE FROM items WHERE pk = ? AND sk = ?";
    db.prepare_cached(sql)?.execute([&key.partition, &key.sort]).map(drop)
}

pub fn delete_some_expired(db: &Connection, table: Table, now: Timestamp) -> Result<usize> {
    let sql =
        "DELETE FROM items WHERE (pk, sk) IN (SELECT pk, sk FROM items WHERE ttl < ? LIMIT 1000)
               RETURNING format, attributes, pk, sk";
    let transaction = db.unchecked_transaction()?;
    let deleted: Vec<_> =
        db.prepare(sql)?.query_map([now.as_second()], keyed_item)?.collect::<Result<_>>()?;
    let mut changes = Changes::new(table);
    deleted.iter().for_each(|item| changes.add(item));
    changes.write(db)?;
    transaction.commit()?;
    Ok(deleted.len())
}

/// Also says whether more rows follow.
fn page(
    db: &Connection,
    sql: &str,
    values: impl Params,
    limit: usize,
) -> Result<(Vec<Item>, bool)> {
    let mut statement = db.prepare_cached(sql)?;
    let mut rows = statement.query(values)?;
    let mut items = Vec::new();
    let mut bytes = 0;
    while let Some(row) = rows.next()? {
        if items.len() >= limit || bytes >= MAX_PAGE_BYTES {
            return Ok((items, true));
        }
        let item = keyed_item(row)?;
        bytes += item.packed.len();
        items.push(item);
    }
    Ok((items, false))
}

fn keyed_item(row: &Row<'_>) -> Result<Item> {
    to_item(Key { partition: row.get(2)?, sort: row.get(3)? }, row)
}

fn to_item(key: Key, row: &Row<'_>) -> Result<Item> {
    let packed = shorthand::expand(&key, row.get_ref(1)?.as_blob()?);
    Ok(Item { key, format: row.get(0)?, packed })
}

/// As in DynamoDB, an item whose attributes are of the wrong kind is in no index.
fn indexed(item: &Item) -> Indexed<'_> {
    item.unpack().unwrap_or_default()
}
