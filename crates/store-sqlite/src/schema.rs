//! What a table's file holds. A new file begins as 0.2.0 made it, and is migrated like any other.

use std::path::Path;

use linnet_store::backend::Table;
use rusqlite::{Connection, Result};

use crate::change_log;
use crate::file::{OpenError, SETTINGS};
use crate::integrity::{checksum, redo_log};

/// "LNNT", which tells our files from other SQLite databases.
pub const APPLICATION_ID: i32 = 0x4C4E_4E54;
/// 0.2.0 wrote 1, and refuses any other.
pub const VERSION: i32 = 2;

/// The items that [hold an address](linnet_store::holds_an_address) are in a second index, so that a fault in one
/// index cannot make them seem absent.
pub const IS_INDEXED_TWICE: &str = "sk IN ('link', 'spelling', 'domain')";

/// `ttl`, `list_pk` and `list_sk` repeat attributes, so that they can be indexed.
pub fn create(path: &Path, table: Table) -> Result<(), OpenError> {
    let layout = if has_row_numbers(table) { "STRICT" } else { "STRICT, WITHOUT ROWID" };
    // A large page wastes less room after its last row. And merging frees much of the file at a time.
    let pages = if table == Table::Index {
        "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL;"
    } else {
        ""
    };
    let statements = format!(
        "{pages} PRAGMA journal_mode = WAL; {SETTINGS}
         BEGIN;
         CREATE TABLE IF NOT EXISTS items (
             pk TEXT NOT NULL, sk TEXT NOT NULL, format INTEGER NOT NULL,
             ttl INTEGER, list_pk TEXT, list_sk TEXT, attributes BLOB NOT NULL,
             PRIMARY KEY (pk, sk)
         ) {layout};
         CREATE INDEX IF NOT EXISTS expiring ON items (ttl) WHERE ttl IS NOT NULL;
         CREATE INDEX IF NOT EXISTS listing ON items (list_pk, list_sk) WHERE list_pk IS NOT NULL;
         CREATE TABLE IF NOT EXISTS chores (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
         PRAGMA application_id = {APPLICATION_ID};"
    );
    let create = || {
        let db = Connection::open(path)?;
        db.execute_batch(&statements)?;
        add_what_is_new(&db, table)?;
        db.execute_batch("COMMIT")
    };
    create().map_err(OpenError::failed(path))
}

/// Links come in no order of their keys, and are found faster by a narrow index. The index's rows are large.
/// But summaries are written in the order of their keys, so neighbours should share a page.
pub fn has_row_numbers(table: Table) -> bool {
    matches!(table, Table::Links | Table::Index)
}

pub fn is_current(db: &Connection) -> Result<bool> {
    db.column_exists(Some("main"), "items", "checksum")
}

pub fn migrate(db: &Connection, table: Table) -> Result<()> {
    let transaction = db.unchecked_transaction()?;
    add_what_is_new(db, table)?;
    transaction.commit()
}

/// Lets a connection read a file of 0.2.0 without changing it.
pub fn read_as_current(db: &Connection) -> Result<()> {
    if is_current(db)? {
        return Ok(());
    }
    db.execute_batch("CREATE TEMP VIEW items AS SELECT *, NULL AS checksum FROM main.items")
}

fn add_what_is_new(db: &Connection, table: Table) -> Result<()> {
    if is_current(db)? {
        return Ok(());
    }
    checksum::add_to_all_rows(db)?;
    db.execute_batch(redo_log::SCHEMA)?;
    if table == Table::Links {
        db.execute_batch(change_log::SCHEMA)?;
        let index = format!("CREATE INDEX second_keys ON items (pk) WHERE {IS_INDEXED_TWICE}");
        db.execute_batch(&index)?;
    }
    db.pragma_update(None, "user_version", VERSION)
}
