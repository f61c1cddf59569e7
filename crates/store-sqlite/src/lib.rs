//! The store's backend on one machine: a SQLite file for each table.
//!
//! With a file and a writer of their own, summaries can be written by the thousand without
//! delaying a new link, or emptying the page cache that visitors' look-ups use.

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
use linnet_domain::{Order, Page};
use linnet_store::backend::{
    Change, FailedCondition, Item, Key, Query, Read, Table, async_trait, check_limits,
};
use linnet_store::{Backend, Result};
use strum::VariantArray;

pub use file::OpenError;
pub use first_format::FILE as FIRST_FORMAT_FILE;
pub use snapshot::Snapshot;

use readers::Readers;
use writer::Writer;

pub struct Sqlite {
    /// In the order of [`Table::VARIANTS`].
    tables: Vec<(Readers, Writer)>,
}

impl Sqlite {
    /// Makes whichever files are missing, so it also finishes a start that was cut off.
    pub fn create(folder: &Path) -> Result<Self, OpenError> {
        for (path, &table) in Self::files(folder).zip(Table::VARIANTS) {
            file::create(&path, table)?;
        }
        Self::open(folder)
    }

    /// Refuses a file that is missing, empty or not Linnet's.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let open = |path: PathBuf| {
            let writer = Writer::start(file::connect(&path)?).map_err(OpenError::failed(&path))?;
            Ok((Readers::open(&path)?, writer))
        };
        Ok(Self { tables: Self::files(folder).map(open).collect::<Result<_, _>>()? })
    }

    pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> {
        Table::VARIANTS.iter().map(|table| folder.join(format!("{table}.sqlite")))
    }

    /// Deletes the items whose TTL has passed, as DynamoDB does by itself, and returns how many.
    pub async fn sweep(&self, now: Timestamp) -> Result<usize> {
        let mut total = 0;
        for (_, writer) in &self.tables {
            // A few at a time, so that other writes get their turn.
            while let deleted @ 1.. =
                writer.run(move |db| rows::delete_some_expired(db, now)).await?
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
        self.readers(table).run(|db| rows::get(db, &key))
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, _: Read) -> Result<Vec<Item>> {
        self.readers(table).run(|db| rows::get_many(db, &keys))
    }

    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>> {
        self.readers(table).run(|db| rows::query(db, query))
    }

    async fn query_listing(
        &self,
        partition: &str,
        order: Order,
        past: &str,
        limit: usize,
    ) -> Result<Page<Item>> {
        self.readers(Table::Links).run(|db| rows::query_listing(db, partition, order, past, limit))
    }

    async fn commit(&self, table: Table, changes: Vec<Change>) -> Result<Option<FailedCondition>> {
        check_limits(&changes)?;
        self.writer(table).commit(changes).await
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
}
