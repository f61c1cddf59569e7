//! Reads the database of 0.1.0, which 0.2.0 could keep too: one file, with items as DynamoDB's JSON.

use std::path::Path;

use linnet_store::backend::{Item, Key, Table};
use linnet_store::{Result, StoreError};
use rusqlite::{Connection, OpenFlags, params};

use crate::file::{OpenError, require_content};

pub const FILE: &str = "tables.sqlite";
const SCAN_ITEMS: usize = 200;

pub fn connect(path: &Path, table: Table) -> Result<Connection, OpenError> {
    require_content(path)?;
    // It may have to take in a log that a crash left.
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE);
    let db = db.map_err(OpenError::failed(path))?;
    let has_table = db.table_exists(None, format!("linnet-{table}").as_str());
    let has_table = has_table.map_err(OpenError::failed(path))?;
    has_table.then_some(db).ok_or_else(|| OpenError::Foreign(path.to_owned()))
}

pub fn scan(db: &Connection, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
    let Key { partition, sort } = after.unwrap_or(Key::new("", ""));
    // `S:` marks a key as text.
    let sql = format!(
        "SELECT item_json FROM \"linnet-{table}\"
         WHERE (pk, sk) > ('S:' || ?, 'S:' || ?) ORDER BY pk, sk LIMIT ?"
    );
    let texts: rusqlite::Result<Vec<String>> = db.prepare(&sql).and_then(|mut statement| {
        statement.query_map(params![partition, sort, SCAN_ITEMS], |row| row.get(0))?.collect()
    });
    let texts = texts.map_err(StoreError::unavailable)?;
    let items: Vec<_> =
        texts.iter().map(|json| Item::from_dynamodb_json(json)).collect::<Result<_, _>>()?;
    let next = items.last().filter(|_| items.len() == SCAN_ITEMS).map(|last| last.key.clone());
    Ok((items, next))
}
