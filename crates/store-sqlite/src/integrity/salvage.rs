//! Copies all that can be read of a damaged file to a new one.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use linnet_store::backend::{Item, Key, Table};
use rusqlite::{Connection, Result, Row};

use crate::integrity::redo_log::{self, Recorded};
use crate::rows::{self, COLUMNS};
use crate::{OpenError, file, schema};

/// Nothing else may have the folder open. The old files are kept in the folder `aside`. Returns false if items may
/// have been lost without a trace; the others that cannot be read are in the new file as [`Item::damaged`].
pub fn salvage(folder: &Path, table: Table, aside: &Path) -> Result<bool, OpenError> {
    let path = file::path(folder, table);
    let draft = file::beside(&path, ".new");
    let recorded = Recorded::read(&path)?;
    // Without its links, a folder would hand out every address again.
    let old = match file::connect(&path) {
        Err(error) if table == Table::Links || matches!(error, OpenError::Newer(_)) => {
            return Err(error);
        }
        old => old.ok(),
    };
    file::remove(&draft).map_err(OpenError::failed(&draft))?;
    schema::create(&draft, table)?;
    let new = file::connect(&draft)?;
    let copy = || {
        let Some(old) = &old else { return Ok(false) };
        file::keep_log(old)?;
        schema::read_as_current(old)?;
        let transaction = new.unchecked_transaction()?;
        let is_complete = copy_items(old, &new, table)?;
        transaction.commit()?;
        Ok::<_, rusqlite::Error>(is_complete && recorded.count_lost(old) == Ok(0))
    };
    let is_complete = copy().map_err(OpenError::failed(&draft))?;
    recorded.redo(&new)?;
    new.close().map_err(|(_, error)| OpenError::failed(&draft)(error))?;
    drop(old);
    replace(&path, &draft, aside).map_err(OpenError::failed(&path))?;
    Ok(is_complete)
}

/// A page that cannot be read ends a walk, so each walk is made from both ends.
fn copy_items(old: &Connection, new: &Connection, table: Table) -> Result<bool> {
    if !schema::has_row_numbers(table) {
        let sql = |order| format!("SELECT {COLUMNS} FROM items ORDER BY pk {order}, sk {order}");
        return walk(old, sql, |row| rows::put(new, &rows::keyed_item(row)));
    }
    let mut copied = HashSet::new();
    let sql =
        |order| format!("SELECT {COLUMNS}, rowid FROM items NOT INDEXED ORDER BY rowid {order}");
    walk(old, sql, |row| match rows::keyed_item(row) {
        item if item.is_damaged() || !copied.insert(row.get::<_, i64>(5)?) => Ok(()),
        item => rows::put(new, &item),
    })?;
    // The index has the keys of the other rows, although those may not.
    let sql = |order| format!("SELECT pk, sk, rowid FROM items ORDER BY pk {order}, sk {order}");
    walk(old, sql, |row| {
        let key = Key::new(rows::text(row, 0), rows::text(row, 1));
        if row.get(2).is_ok_and(|number| copied.contains(&number))
            || rows::get(new, table, key.clone())?.is_some()
        {
            return Ok(());
        }
        let item = rows::get(old, table, key.clone()).ok().flatten();
        rows::put(new, &item.unwrap_or(Item::damaged(key)))
    })
}

/// Returns whether it got through. It fails only if `take` does.
fn walk(
    db: &Connection,
    sql: impl Fn(&'static str) -> String,
    mut take: impl FnMut(&Row<'_>) -> Result<()>,
) -> Result<bool> {
    for order in ["ASC", "DESC"] {
        let Ok(mut statement) = db.prepare(&sql(order)) else { continue };
        let mut rows = statement.query([])?;
        while let Ok(row) = rows.next() {
            match row {
                Some(row) => take(row)?,
                None => return Ok(true),
            }
        }
    }
    Ok(false)
}

/// The redo log goes last, so that a start after a crash in between still notices what the old file lacks.
fn replace(main: &Path, draft: &Path, aside: &Path) -> io::Result<()> {
    for old in ["", "-wal", redo_log::SUFFIX].map(|suffix| file::beside(main, suffix)) {
        if old.exists() {
            fs::hard_link(&old, aside.join(old.file_name().unwrap_or_default()))?;
        }
    }
    file::remove_beside(main, &["-wal", "-shm"])?;
    fs::rename(draft, main)?;
    File::open(main.parent().unwrap_or(main))?.sync_all()?;
    file::remove_beside(main, &[redo_log::SUFFIX])
}
