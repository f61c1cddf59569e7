//! The tables as they were at one moment, for a process other than the server that goes on writing them.

use std::path::{Path, PathBuf};

use linnet_store::backend::{Item, Key, Table};
use linnet_store::{Result, StoreError};
use rusqlite::Connection;
use strum::VariantArray;

use crate::{OpenError, Sqlite, file, first_format, rows};

/// While it lives, the server's logs cannot be folded into its files, and so they grow.
pub struct Snapshot {
    tables: Vec<(PathBuf, Connection)>,
    is_first_format: bool,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Result<Self, OpenError> {
        let connect = |path: PathBuf| file::connect(&path).map(|db| (path, db));
        let tables: Vec<_> = Sqlite::files(folder).map(connect).collect::<Result<_, _>>()?;
        // In this order, each click's link is there, and no click limit has fewer uses than were counted.
        for table in [Table::Summaries, Table::Links, Table::Limits] {
            let (path, db) = &tables[table as usize];
            let begun = db
                .execute_batch("BEGIN")
                .and_then(|()| db.prepare("SELECT 1 FROM sqlite_schema")?.exists([]));
            begun.map_err(OpenError::failed(path))?;
        }
        Ok(Self { tables, is_first_format: false })
    }

    /// Nothing may write to the folder meanwhile.
    pub fn of_first_format(folder: &Path) -> Result<Self, OpenError> {
        let path = folder.join(first_format::FILE);
        let connect = |&table| first_format::connect(&path, table).map(|db| (path.clone(), db));
        let tables = Table::VARIANTS.iter().map(connect).collect::<Result<_, _>>()?;
        Ok(Self { tables, is_first_format: true })
    }

    /// As [`linnet_store::Backend::scan`].
    pub fn scan(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
        let (_, db) = &self.tables[table as usize];
        if self.is_first_format {
            return first_format::scan(db, table, after);
        }
        rows::scan(db, after).map_err(StoreError::unavailable)
    }

    /// For each file whose pages or indexes are damaged, the first fault that SQLite finds.
    pub fn faults(&self) -> Vec<(&Path, String)> {
        let verdicts = self.tables.iter().map(|(path, db)| {
            let verdict = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
            (path.as_path(), verdict.unwrap_or_else(|error| error.to_string()))
        });
        verdicts.filter(|(_, verdict)| verdict != "ok").collect()
    }
}
