//! The tables as they were at one moment, for a process other than the server that goes on writing them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use linnet_domain::Page;
use linnet_store::backend::{
    Change, ChangeLog, FailedCondition, Item, Key, Query, Read, Table, async_trait,
};
use linnet_store::{Backend, ChangedLink, Result, StoreError};
use rusqlite::Connection;

use crate::{OpenError, change_log, file, first_format, rows};

/// While it lives, the server's logs cannot be folded into its files, and so they grow.
pub struct Snapshot {
    /// The index is last, if there is one that fits the links.
    tables: Vec<(PathBuf, Mutex<Connection>)>,
    index_identity: String,
    is_first_format: bool,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Result<Self, OpenError> {
        let begin = |table| {
            let path = file::path(folder, table);
            let db = file::connect(&path)?;
            let begun = db
                .execute_batch("BEGIN")
                .and_then(|()| db.prepare("SELECT 1 FROM sqlite_schema")?.exists([]));
            begun.map_err(OpenError::failed(&path))?;
            Ok::<_, OpenError>((path, db))
        };
        // In this order, the index is not ahead of the links, each click's link is there, and no click limit has
        // fewer uses than were counted.
        let index = begin(Table::Index).ok();
        let summaries = begin(Table::Summaries)?;
        let links = begin(Table::Links)?;
        let limits = begin(Table::Limits)?;
        let identity =
            index.as_ref().and_then(|(_, index)| change_log::identity(&links.1, index).ok()?);
        let tables =
            [links, summaries, limits].into_iter().chain(index.filter(|_| identity.is_some()));
        let tables = tables.map(|(path, db)| (path, Mutex::new(db))).collect();
        Ok(Self { tables, index_identity: identity.unwrap_or_default(), is_first_format: false })
    }

    /// Nothing may write to the folder meanwhile.
    pub fn of_first_format(folder: &Path) -> Result<Self, OpenError> {
        let path = folder.join(first_format::FILE);
        let connect =
            |table| first_format::connect(&path, table).map(|db| (path.clone(), Mutex::new(db)));
        let tables = Table::PRIMARY.into_iter().map(connect).collect::<Result<_, _>>()?;
        Ok(Self { tables, index_identity: String::new(), is_first_format: true })
    }

    pub fn has_index(&self) -> bool {
        self.tables.len() > Table::PRIMARY.len()
    }

    /// For each file, other than the index's, whose pages or indexes are damaged: the first fault that SQLite finds.
    pub fn faults(&self) -> Vec<(&Path, String)> {
        let verdicts = Table::PRIMARY.into_iter().map(|table| {
            let check =
                |db: &Connection| db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0));
            let verdict =
                self.with(table, |db| check(db).unwrap_or_else(|error| error.to_string()));
            (self.tables[table as usize].0.as_path(), verdict)
        });
        verdicts.filter(|(_, verdict)| verdict != "ok").collect()
    }

    /// As [`Backend::scan`], for a caller that is not async.
    pub fn items(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
        if self.is_first_format {
            return self.with(table, |db| first_format::scan(db, table, after));
        }
        self.read(table, |db| rows::scan(db, after))
    }

    fn read<T>(
        &self,
        table: Table,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.with(table, read).map_err(StoreError::unavailable)
    }

    fn with<T>(&self, table: Table, work: impl FnOnce(&Connection) -> T) -> T {
        work(&self.tables[table as usize].1.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// For one that [has an index](Snapshot::has_index).
#[async_trait]
impl Backend for Snapshot {
    async fn get(&self, table: Table, key: Key, _: Read) -> Result<Option<Item>> {
        self.read(table, |db| rows::get(db, key))
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, _: Read) -> Result<Vec<Item>> {
        self.read(table, |db| rows::get_each(db, keys))
    }

    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>> {
        self.read(table, |db| rows::query(db, query))
    }

    async fn query_listing(
        &self,
        partition: &str,
        before: &str,
        limit: usize,
    ) -> Result<Page<Item>> {
        self.read(Table::Links, |db| rows::query_listing(db, partition, before, limit))
    }

    async fn commit(&self, _: Table, _: Vec<Change>) -> Result<Option<FailedCondition>> {
        Err(read_only())
    }

    async fn scan(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
        self.items(table, after)
    }

    async fn wipe_old_content(&self, _: Table) -> Result<()> {
        Err(read_only())
    }

    fn writes_at_once(&self) -> usize {
        1
    }

    fn index_identity(&self) -> String {
        self.index_identity.clone()
    }

    fn change_log(&self) -> Option<&dyn ChangeLog> {
        Some(self)
    }
}

#[async_trait]
impl ChangeLog for Snapshot {
    fn last_change(&self) -> Result<Option<u64>> {
        self.read(Table::Links, change_log::last)
    }

    fn changes(&self, links: usize) -> Result<Option<(Vec<ChangedLink>, u64)>> {
        self.read(Table::Links, |db| change_log::oldest(db, links))
    }

    async fn forget_changes(&self, _: u64) -> Result<()> {
        Err(read_only())
    }

    fn stored_links(&self, before: Option<u64>, limit: usize) -> Result<(Vec<Item>, Option<u64>)> {
        self.read(Table::Links, |db| rows::stored_links(db, before, limit))
    }
}

fn read_only() -> StoreError {
    StoreError::unavailable("a snapshot cannot be written to")
}
