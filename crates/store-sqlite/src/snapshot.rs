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

use crate::integrity::damage;
use crate::integrity::redo_log::Recorded;
use crate::{OpenError, TABLES, change_log, file, first_format, rows, schema};

/// How many of SQLite's instructions run between two looks at whether to give up.
const STEPS_BETWEEN_LOOKS: i32 = 10_000;

/// While it lives, the server's logs cannot be folded into its files, and so they grow.
pub struct Snapshot {
    /// The index is last, if there is one that fits the links.
    tables: Vec<(PathBuf, Mutex<Connection>)>,
    index_identity: String,
    is_first_format: bool,
    /// For each file that has lost confirmed commits, how many.
    losses: Vec<(PathBuf, u64)>,
}

impl Snapshot {
    pub fn take(folder: &Path) -> Result<Self, OpenError> {
        let mut losses = Vec::new();
        let mut begin = |table| {
            let path = file::path(folder, table);
            let recorded = Recorded::read(&path)?;
            let db = file::connect(&path)?;
            let mut begin = || {
                schema::read_as_current(&db)?;
                db.execute_batch("BEGIN")?;
                db.prepare("SELECT 1 FROM sqlite_schema")?.exists([])?;
                if let lost @ 1.. = recorded.count_lost(&db)? {
                    losses.push((path.clone(), lost));
                    file::keep_log(&db)?;
                }
                Ok::<_, rusqlite::Error>(())
            };
            begin().map_err(OpenError::failed(&path))?;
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
        Ok(Self {
            tables,
            index_identity: identity.unwrap_or_default(),
            is_first_format: false,
            losses,
        })
    }

    /// Nothing may write to the folder meanwhile.
    pub fn of_first_format(folder: &Path) -> Result<Self, OpenError> {
        let path = folder.join(first_format::FILE);
        let connect =
            |table| first_format::connect(&path, table).map(|db| (path.clone(), Mutex::new(db)));
        let tables = Table::PRIMARY.into_iter().map(connect).collect::<Result<_, _>>()?;
        Ok(Self {
            tables,
            index_identity: String::new(),
            is_first_format: true,
            losses: Vec::new(),
        })
    }

    pub fn has_index(&self) -> bool {
        self.tables.len() > Table::PRIMARY.len()
    }

    /// From now on, each read sees the tables as they are then, and the logs can be folded between reads.
    pub fn thaw(&self) -> Result<()> {
        let mut tables =
            TABLES.into_iter().take(self.tables.len()).filter(|_| !self.is_first_format);
        tables.try_for_each(|table| self.read(table, |db| db.execute_batch("ROLLBACK")))
    }

    /// For each file that has lost confirmed commits, how many.
    pub fn losses(&self) -> &[(PathBuf, u64)] {
        &self.losses
    }

    pub fn file(&self, table: Table) -> &Path {
        &self.tables[table as usize].0
    }

    /// The first fault that SQLite finds in a file's pages and indexes. It gives up once it `is_cancelled`.
    pub fn fault_in_structure(
        &self,
        table: Table,
        is_cancelled: impl FnMut() -> bool + Send + 'static,
    ) -> Option<String> {
        self.with(table, |db| {
            db.progress_handler(STEPS_BETWEEN_LOOKS, Some(is_cancelled)).ok();
            damage::fault_in_structure(db)
        })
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
        self.with(table, |db| read(db)).map_err(StoreError::unavailable)
    }

    fn with<T>(&self, table: Table, work: impl FnOnce(&mut Connection) -> T) -> T {
        work(&mut self.tables[table as usize].1.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// For one that [has an index](Snapshot::has_index).
#[async_trait]
impl Backend for Snapshot {
    async fn get(&self, table: Table, key: Key, _: Read) -> Result<Option<Item>> {
        self.read(table, |db| rows::get(db, table, key))
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, _: Read) -> Result<Vec<Item>> {
        self.read(table, |db| rows::get_each(db, table, keys))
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
