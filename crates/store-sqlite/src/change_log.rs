//! Does for the link index what a stream does on DynamoDB. The log is in the links' file, and the index's file
//! notes how much of it has been taken in. If the two do not fit together, the index is thrown away.

use std::path::Path;

use linnet_store::backend::{Item, Table};
use linnet_store::{ChangedLink, StoreError};
use rusqlite::{Connection, Error, OptionalExtension, Result};

use crate::file::{self, OpenError};
use crate::schema;

/// `AUTOINCREMENT` keeps numbers rising although the log is emptied.
pub const SCHEMA: &str = "CREATE TABLE IF NOT EXISTS changes (number INTEGER PRIMARY KEY AUTOINCREMENT, links BLOB NOT NULL) STRICT;";

/// A start looks for damage in the entries of so many links.
const MAX_CHECKED: usize = 100_000;

/// Gathers what one transaction changes.
pub struct Changes(Option<Vec<ChangedLink>>);

impl Changes {
    pub fn new(table: Table) -> Self {
        Self((table == Table::Links).then(Vec::new))
    }

    pub fn add(&mut self, item: &Item) {
        if let Some(links) = &mut self.0 {
            links.extend(ChangedLink::of(item));
        }
    }

    pub fn write(self, db: &Connection) -> Result<()> {
        let Some(mut links) = self.0.filter(|links| !links.is_empty()) else { return Ok(()) };
        links.dedup();
        let mut packed = ChangedLink::pack(&links).map_err(unreadable)?;
        packed.extend(crc32fast::hash(&packed).to_le_bytes());
        db.prepare_cached("INSERT INTO changes (links) VALUES (?)")?.execute([packed]).map(drop)
    }
}

pub fn last(db: &Connection) -> Result<Option<u64>> {
    db.prepare_cached("SELECT max(number) FROM changes")?.query_row([], |row| row.get(0))
}

pub fn oldest(db: &Connection, wanted: usize) -> Result<Option<(Vec<ChangedLink>, u64)>> {
    let mut statement = db.prepare_cached("SELECT number, links FROM changes ORDER BY number")?;
    let mut rows = statement.query([])?;
    let mut links = Vec::new();
    let mut last = None;
    while links.len() < wanted
        && let Some(row) = rows.next()?
    {
        last = Some(row.get(0)?);
        let whole = (row.get_ref(1)?.as_blob()?.split_last_chunk())
            .filter(|&(packed, sum)| crc32fast::hash(packed).to_le_bytes() == *sum);
        let (packed, _) = whole.ok_or_else(|| {
            unreadable(StoreError::malformed("the log of changed links is damaged"))
        })?;
        links.extend(ChangedLink::unpack(packed).map_err(unreadable)?);
    }
    Ok(last.map(|last| (links, last)))
}

pub fn note_indexed(index: &Connection, last: u64) -> Result<()> {
    index.execute("UPDATE origin SET last_change = ?", [last]).map(drop)
}

pub fn renew_identity(index: &Connection) -> Result<String> {
    let sql = "UPDATE origin SET identity = hex(randomblob(8)) RETURNING identity";
    index.query_row(sql, [], |row| row.get(0))
}

pub fn forget(links: &Connection, last: u64) -> Result<()> {
    links.execute("DELETE FROM changes WHERE number <= ?", [last]).map(drop)
}

/// The index's identity, if the log has all that the index has not taken in, and the index nothing beyond the log.
pub fn identity(links: &Connection, index: &Connection) -> Result<Option<String>> {
    let origin = "SELECT identity, last_change FROM origin";
    let (identity, indexed): (String, u64) = index.query_row(origin, [], |row| row.try_into())?;
    let latest = latest_number(links)?;
    let first: Option<u64> =
        links.query_row("SELECT min(number) FROM changes", [], |row| row.get(0))?;
    let forgotten = first.map_or(latest, |first| first.saturating_sub(1));
    Ok((forgotten..=latest).contains(&indexed).then_some(identity))
}

/// Makes an empty index in place of one that is missing, damaged or out of step, and returns its identity.
pub fn prepare_index(links: &Connection, path: &Path) -> Result<String, OpenError> {
    if let Ok(index) = file::connect(path)
        && schema::is_current(&index) == Ok(true)
        && let Ok(Some(identity)) = identity(links, &index)
        && oldest(links, MAX_CHECKED).is_ok()
    {
        return Ok(identity);
    }
    file::remove(path).map_err(OpenError::failed(path))?;
    schema::create(path, Table::Index)?;
    let index = file::connect(path)?;
    let begin = || {
        // The build will read whatever has changed so far.
        let latest = latest_number(links)?;
        forget(links, latest)?;
        index.execute_batch(
            "CREATE TABLE origin (identity TEXT NOT NULL, last_change INTEGER NOT NULL) STRICT",
        )?;
        let insert = "INSERT INTO origin VALUES (hex(randomblob(8)), ?) RETURNING identity";
        index.query_row(insert, [latest], |row| row.get(0))
    };
    begin().map_err(OpenError::failed(path))
}

fn latest_number(links: &Connection) -> Result<u64> {
    let sql = "SELECT seq FROM sqlite_sequence WHERE name = 'changes'";
    Ok(links.query_row(sql, [], |row| row.get(0)).optional()?.unwrap_or(0))
}

fn unreadable(error: StoreError) -> Error {
    Error::ToSqlConversionFailure(error.into())
}
