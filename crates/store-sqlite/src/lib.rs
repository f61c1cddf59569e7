//! The store's backend on one machine: a SQLite file for each table.
//!
//! With a file and a writer of their own, summaries can be written by the thousand without
//! delaying a new link, or emptying the page cache that visitors' look-ups use.

mod change_log;
mod database;
mod erasure;
mod file;
mod first_format;
mod integrity;
mod readers;
mod rows;
mod schema;
mod snapshot;
mod space;
mod writer;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use jiff::Timestamp;
use linnet_domain::Page;
use linnet_store::backend::{
    Change, ChangeLog, FailedCondition, Item, Key, Query, Read, Table, async_trait, check_limits,
};
use linnet_store::{Backend, ChangedLink, Result, StoreError, Write, check_item};
use rusqlite::Connection;
use tokio::sync::Mutex;

pub use file::{OpenError, remove as remove_database};
pub use first_format::FILE as FIRST_FORMAT_FILE;
pub use integrity::salvage::salvage;
pub use snapshot::Snapshot;
pub use space::{DiskSpace, Reserve, is_disk_full};

use database::{Database, failure};
use integrity::damage::Sightings;
use integrity::redo_log;
use readers::Readers;
use writer::Writer;

const TABLES: [Table; 4] = [Table::Links, Table::Summaries, Table::Limits, Table::Index];

pub struct Sqlite {
    /// In the order of [`TABLES`].
    tables: Vec<OpenTable>,
    index_identity: Arc<RwLock<String>>,
    reserve: Mutex<Reserve>,
}

struct OpenTable {
    readers: Readers,
    writer: Writer,
    sightings: Sightings,
}

impl Sqlite {
    /// Makes whichever files are missing, so it also finishes a start that was cut off.
    pub fn create(folder: &Path) -> Result<Self, OpenError> {
        for table in Table::PRIMARY {
            schema::create(&file::path(folder, table), table)?;
        }
        Self::open(folder)
    }

    /// Refuses a file that is missing, empty or not Linnet's, unless it is the index's.
    pub fn open(folder: &Path) -> Result<Self, OpenError> {
        let open = |table| Database::open(folder, table);
        let mut databases = Table::PRIMARY.into_iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let links = &databases[Table::Links as usize].db;
        let index_identity = change_log::prepare_index(links, &Self::index_file(folder))?;
        databases.push(open(Table::Index)?);
        let start = |(database, table)| {
            let path = file::path(folder, table);
            Ok(OpenTable {
                readers: Readers::open(&path, table)?,
                writer: Writer::start(database).map_err(OpenError::failed(&path))?,
                sightings: Sightings::default(),
            })
        };
        let tables = databases.into_iter().zip(TABLES).map(start).collect::<Result<_, _>>()?;
        Ok(Self {
            tables,
            index_identity: Arc::new(index_identity.into()),
            reserve: Reserve::in_folder(folder).into(),
        })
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
                self.write(table, move |db| rows::delete_some_expired(db, table, now)).await?
            {
                total += deleted;
            }
        }
        Ok(total)
    }

    /// Clears each file from which something was erased of stray copies, in steps between which other writes go
    /// on. If a backup is reading the file, that is left to the next call.
    pub async fn finish_erasures(&self) -> Result<()> {
        'tables: for OpenTable { writer, .. } in &self.tables {
            let due = |database: &mut Database| {
                Ok(erasure::is_marked(&database.db).map_err(failure)?.then_some(database.erasures))
            };
            let Some(erasures) = writer.run(due).await? else { continue };
            let mut next = Some(0);
            while let Some(start) = next {
                let Some(step) = writer.run(move |database| database.scrub(start)).await? else {
                    continue 'tables;
                };
                next = step;
            }
            // An erasure that came meanwhile may concern the pages that were done by then.
            let unmark = move |database: &mut Database| match database.erasures == erasures {
                true => erasure::unmark(&database.db).map_err(failure),
                false => Ok(()),
            };
            writer.run(unmark).await?;
        }
        Ok(())
    }

    /// Rises with every change that a backup would have.
    pub fn count_commits(&self) -> Result<u64> {
        [Table::Links, Table::Summaries]
            .map(|table| self.readers(table).run(redo_log::count))
            .into_iter()
            .sum()
    }

    pub fn note_damaged(&self, table: Table, key: &Key) {
        self.tables[table as usize].sightings.note_key(key);
    }

    /// The items that have been found damaged, and that still are.
    pub fn damaged_items(&self) -> Vec<(Table, Key)> {
        let mut damaged = Vec::new();
        for (table, OpenTable { readers, sightings, .. }) in TABLES.into_iter().zip(&self.tables) {
            let mut keys = sightings.keys();
            keys.retain(|key| {
                let item = readers.run(|db| rows::get(db, table, key.clone()));
                item.is_ok_and(|item| item.is_some_and(|item| check_item(table, &item).is_err()))
            });
            damaged.extend(keys.iter().map(|key| (table, key.clone())));
        }
        damaged
    }

    /// Empties the index under a new identity, so that it is built anew.
    pub async fn discard_index(&self) -> Result<()> {
        let identity = self.index_identity.clone();
        let discard = move |db: &Connection| {
            let transaction = db.unchecked_transaction()?;
            // From here on no list is answered, and a build's writes wait for this thread.
            *identity.write().unwrap_or_else(PoisonError::into_inner) =
                change_log::renew_identity(db)?;
            db.execute("DELETE FROM items", [])?;
            transaction.commit()
        };
        self.write(Table::Index, discard).await
    }

    /// Tops up the room that is held for a start and for urgent writes.
    pub async fn fill_reserve(&self) -> io::Result<()> {
        self.reserve.lock().await.fill()
    }

    /// Leaves everything in the main files. Any later call fails.
    pub async fn close(&self) -> Result<()> {
        let mut closed = Ok(());
        for OpenTable { readers, writer, .. } in &self.tables {
            readers.close();
            closed = closed.and(writer.close().await);
        }
        closed
    }

    /// `items` picks those of its result.
    fn read<T>(
        &self,
        table: Table,
        read: impl FnOnce(&Connection) -> rusqlite::Result<T>,
        items: fn(&T) -> &[Item],
    ) -> Result<T> {
        let sightings = &self.tables[table as usize].sightings;
        self.readers(table).run(read).inspect(|found| sightings.note(items(found)))
    }

    async fn write<T: Send + 'static>(
        &self,
        table: Table,
        write: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.writer(table).run(|database| write(&database.db).map_err(failure)).await
    }

    /// Tries again with room from the reserve, if the disk is full.
    async fn urgently<T, Work: Future<Output = Result<T>>>(
        &self,
        table: Table,
        work: impl Fn() -> Work,
    ) -> Result<T> {
        match work().await {
            Err(StoreError::DiskFull(_)) => {}
            outcome => return outcome,
        }
        let reserve = self.reserve.lock().await;
        reserve.lend().map_err(StoreError::unavailable)?;
        let outcome = work().await;
        // Most of the room went to the log, and comes back with it.
        self.writer(table).run(Database::fold_log).await.ok();
        reserve.fill().ok();
        outcome
    }

    fn readers(&self, table: Table) -> &Readers {
        &self.tables[table as usize].readers
    }

    fn writer(&self, table: Table) -> &Writer {
        &self.tables[table as usize].writer
    }
}

/// Every read is consistent. It runs on the caller's thread, since it takes less time than a hand-over would.
#[async_trait]
impl Backend for Sqlite {
    async fn get(&self, table: Table, key: Key, _: Read) -> Result<Option<Item>> {
        self.read(table, |db| rows::get(db, table, key), Option::as_slice)
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, _: Read) -> Result<Vec<Item>> {
        self.read(table, |db| rows::get_many(db, table, keys), Vec::as_slice)
    }

    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>> {
        self.read(table, |db| rows::query(db, query), |page| &page.items)
    }

    async fn query_listing(
        &self,
        partition: &str,
        before: &str,
        limit: usize,
    ) -> Result<Page<Item>> {
        self.read(
            Table::Links,
            |db| rows::query_listing(db, partition, before, limit),
            |page| &page.items,
        )
    }

    async fn commit(&self, table: Table, changes: Vec<Change>) -> Result<Option<FailedCondition>> {
        check_limits(&changes)?;
        Ok(self.writer(table).commit(vec![changes]).await?.pop().flatten())
    }

    async fn commit_urgently(
        &self,
        table: Table,
        changes: Vec<Change>,
    ) -> Result<Option<FailedCondition>> {
        self.urgently(table, || self.commit(table, changes.clone())).await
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
        self.read(table, |db| rows::scan(db, after), |(items, _)| items)
    }

    async fn wipe_old_content(&self, table: Table) -> Result<()> {
        self.urgently(table, || self.writer(table).run(Database::mark_erasure)).await
    }

    /// They share one wait for the disk.
    fn writes_at_once(&self) -> usize {
        1_000
    }

    fn index_identity(&self) -> String {
        self.index_identity.read().unwrap_or_else(PoisonError::into_inner).clone()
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
        self.write(Table::Index, move |db| change_log::note_indexed(db, last)).await?;
        self.write(Table::Links, move |db| change_log::forget(db, last)).await
    }

    fn stored_links(&self, before: Option<u64>, limit: usize) -> Result<(Vec<Item>, Option<u64>)> {
        self.read(Table::Links, |db| rows::stored_links(db, before, limit), |(items, _)| items)
    }
}
