//! The store's backend on one machine: a SQLite file for each table.
//!
//! With a file and a writer of their own, summaries can be written by the thousand without
//! delaying a new link, or emptying the page cache that visitors' look-ups use.

mod change_log;
mod erasure;
mod file;
mod first_format;
mod readers;
mod rows;
mod snapshot;
mod writer;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use linnet_domain::Page;
use linnet_store::backend::{
    Change, ChangeLog, FailedCondition, Item, Key, Query, Read, Table, async_trait, check_limits,
};
use linnet_store::{Backend, ChangedLink, Result, Write};

pub use file::{OpenError, remove as remove_database};
pub use first_format::FILE as FIRST_FORMAT_FILE;
pub use snapshot::Snapshot;

use readers::Readers;
use writer::Writer;

const TABLES: [Table; 4] = [Table::Links, Table::Summaries, Table::Limits, Table::Index];

pub struct Sqlite {
    /// In the order of [`TABLES`].
    tables: Vec<(Readers, Writer)>,
    index_identity: String,
}

impl Sqlite {
    /// Makes whichever files are missing, so it also finishes a start that was cut off.
    pub fn create(folder: &Path) -> Result<Self, OpenError> {
        for table in Table::PRIMARY {
            file::create(&file::path(folder, table), table)?;
        }
        Self::open(folder)
    }

    /// Refuses a file that is missing, empty or not Linnet's, unless it is the index's.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let connect = |table| file::connect(&file::path(folder, table));
        let mut connections =
            Table::PRIMARY.into_iter().map(connect).collect::<Result<Vec<_>, _>>()?;
        let links = &connections[Table::Links as usize];
        file::migrate_links(links).map_err(OpenError::failed(&file::path(folder, Table::Links)))?;
        let index_identity = change_log::prepare_index(links, &Self::index_file(folder))?;
        let index = connect(Table::Index)?;
        // It deletes far more than is ever erased, and an erasure has the whole file rewritten.
        (index.pragma_update(None, "secure_delete", false))
            .map_err(OpenError::failed(&Self::index_file(folder)))?;
        connections.push(index);
        let start = |(db, table)| {
            let path = file::path(folder, table);
            Ok((
                Readers::open(&path, table)?,
                Writer::start(db, table).map_err(OpenError::failed(&path))?,
            ))
        };
        let tables = connections.into_iter().zip(TABLES).map(start).collect::<Result<_, _>>()?;
        Ok(Self { tables, index_identity })
    }

    /// Those that cannot be made again.
    pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
        Table::PRIMARY.into_iter().map(|table| file::path(folder, table))
    }

    pub fn index_file(folder: &Path) -> PathBuf {
        file::path(folder, Table::Index)
    }

    /// Deletes the items whose TTL has passed, as DynamoDB does by itself, and returns how many.
    pub async fn sweep(&self, now: Timestamp) -> Result<usize> {
        let mut total = 0;
        for table in Table::PRIMARY {
            // A few at a time, so that other writes get their turn.
            while let deleted @ 1.. =
                self.writer(table).run(move |db| rows::delete_some_expired(db, table, now)).await?
            {
                total += deleted;
            }
        }
        Ok(total)
    }

    /// Rewrites each file from which something was erased. Other writes to it wait meanwhile.
    pub async fn finish_erasures(&self) -> Result<()> {
        for (_, writer) in &self.tables {
            writer.run(erasure::rewrite_if_marked).await?;
        }
        Ok(())
    }

    /// Leaves everything in the main files. Any later call fails.
    pub async fn close(&self) -> Result<()> {
        for (readers, writer) in &self.tables {
            readers.close();
            writer.close().await?;
        }
        Ok(())
    }

    fn readers(&self, table: Table) -> &Readers {
        &self.tables[table as usize].0
    }

    fn writer(&self, table: Table) -> &Writer {
        &self.tables[table as usize].1
    }
}

/// Every read is consistent. It runs on the caller's thread, since it takes less time than a hand-over would.
#[async_trait]
impl Backend for Sqlite {
    async fn get(&self, table: Table, key: Key, _: Read) -> Result<Option<Item>> {
        self.readers(table).run(|db| rows::get(db, key))
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, _: Read) -> Result<Vec<Item>> {
        self.readers(table).run(|db| rows::get_many(db, keys))
    }

    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>> {
        self.readers(table).run(|db| rows::query(db, query))
    }

    async fn query_listing(
        &self,
        partition: &str,
        before: &str,
        limit: usize,
    ) -> Result<Page<Item>> {
        self.readers(Table::Links).run(|db| rows::query_listing(db, partition, before, limit))
    }

    async fn commit(&self, table: Table, changes: Vec<Change>) -> Result<Option<FailedCondition>> {
        check_limits(&changes)?;
        Ok(self.writer(table).commit(vec![changes]).await?.pop().flatten())
    }

    async fn commit_each(&self, table: Table, changes: Vec<Change>) -> Result<Vec<Write>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let commits: Vec<_> = changes.into_iter().map(|change| vec![change]).collect();
        commits.iter().try_for_each(|changes| check_limits(changes))?;
        Ok(self.writer(table).commit(commits).await?.into_iter().map(Write::from).collect())
    }

    async fn scan(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
        self.readers(table).run(|db| rows::scan(db, after))
    }

    async fn wipe_old_content(&self, table: Table) -> Result<()> {
        self.writer(table).run(erasure::wipe_old_content).await
    }

    /// They share one wait for the disk.
    fn writes_at_once(&self) -> usize {
        1_000
    }

    fn index_identity(&self) -> String {
        self.index_identity.clone()
    }

    fn change_log(&self) -> Option<&dyn ChangeLog> {
        Some(self)
    }
}

#[async_trait]
impl ChangeLog for Sqlite {
    fn last_change(&self) -> Result<Option<u64>> {
        self.readers(Table::Links).run(change_log::last)
    }

    fn changes(&self, links: usize) -> Result<Option<(Vec<ChangedLink>, u64)>> {
        self.readers(Table::Links).run(|db| change_log::oldest(db, links))
    }

    async fn forget_changes(&self, last: u64) -> Result<()> {
        self.writer(Table::Index).run(move |db| change_log::note_indexed(db, last)).await?;
        self.writer(Table::Links).run(move |db| change_log::forget(db, last)).await
    }

    fn stored_links(&self, before: Option<u64>, limit: usize) -> Result<(Vec<Item>, Option<u64>)> {
        self.readers(Table::Links).run(|db| rows::stored_links(db, before, limit))
    }
}
