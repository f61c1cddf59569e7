//! A second copy of the commits that are only in SQLite's own log.
//!
//! After a crash, SQLite takes a damaged or missing log for one that ends early, and says nothing. So commits are
//! numbered, and each is added here once it is durable. If this file is ahead of the database, commits were lost,
//! and they are made again. It need not be synced, since it is never the only copy.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use linnet_store::backend::{Item, Key};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_bytes::{ByteBuf, Bytes};

use crate::{OpenError, file, rows, schema};

pub const SUFFIX: &str = "-redo";
pub const SCHEMA: &str =
    "CREATE TABLE commits (count INTEGER NOT NULL) STRICT; INSERT INTO commits VALUES (0);";

pub struct RedoLog {
    file: File,
    bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Written {
    Put(Item),
    Deleted(Key),
}

/// What one transaction writes, as a series of MessagePack values.
#[derive(Default)]
pub struct Commit(Vec<u8>);

/// The commits of the file, up to the first that is not whole.
pub struct Recorded {
    path: PathBuf,
    commits: Vec<(u64, Commit)>,
    /// How much of the file they take.
    bytes: u64,
}

impl RedoLog {
    /// It goes on after what was `recorded`.
    pub fn open(recorded: &Recorded) -> io::Result<Self> {
        let file = File::options().create(true).write(true).truncate(false).open(&recorded.path)?;
        file.set_len(recorded.bytes)?;
        Ok(Self { file, bytes: recorded.bytes })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// What a failed write leaves is overwritten by the next.
    pub fn add(&mut self, number: u64, Commit(writes): &Commit) -> io::Result<()> {
        let entry = (number, checksum(number, writes), Bytes::new(writes));
        let entry = rmp_serde::to_vec(&entry).map_err(io::Error::other)?;
        self.file.write_all_at(&entry, self.bytes)?;
        self.bytes += entry.len() as u64;
        Ok(())
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.file.set_len(0).map(|()| self.bytes = 0)
    }
}

impl Written {
    pub fn apply(&self, db: &Connection) -> rusqlite::Result<()> {
        match self {
            Self::Put(item) => rows::put(db, item),
            Self::Deleted(key) => rows::delete(db, key),
        }
    }
}

impl Commit {
    pub fn add(&mut self, written: &Written) -> rusqlite::Result<()> {
        rmp_serde::encode::write(&mut self.0, written)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
    }

    /// Takes the next number in the open transaction, unless that has written nothing.
    pub fn take_number(&self, db: &Connection) -> rusqlite::Result<Option<u64>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        db.prepare_cached("UPDATE commits SET count = count + 1")?.execute([])?;
        count(db).map(Some)
    }
}

impl Recorded {
    /// To be read before the database is, if a server may be writing.
    pub fn read(database: &Path) -> Result<Self, OpenError> {
        let path = file::beside(database, SUFFIX);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes.map_err(OpenError::failed(&path))?,
        };
        let mut recorded = Self { path, commits: Vec::new(), bytes: 0 };
        let mut rest = bytes.as_slice();
        while let Ok((number, sum, writes)) =
            rmp_serde::from_read::<_, (u64, u32, ByteBuf)>(&mut rest)
            && sum == checksum(number, &writes)
        {
            recorded.commits.push((number, Commit(writes.into_vec())));
            recorded.bytes = (bytes.len() - rest.len()) as u64;
        }
        Ok(recorded)
    }

    /// How many confirmed commits the database lacks.
    pub fn count_lost(&self, db: &Connection) -> rusqlite::Result<u64> {
        let Some((last, _)) = self.commits.last() else { return Ok(0) };
        Ok(last.saturating_sub(if schema::is_current(db)? { count(db)? } else { 0 }))
    }

    /// Whether it has each of the last so many.
    pub fn has_last(&self, commits: u64) -> bool {
        let last = self.commits.last().map_or(0, |&(number, _)| number);
        self.commits.iter().filter(|(number, _)| number + commits > last).count() as u64 == commits
    }

    /// Makes all of them again, which changes nothing for those that the database has.
    pub fn redo(&self, db: &Connection) -> Result<(), OpenError> {
        let redo = || {
            let transaction = db.unchecked_transaction()?;
            for (number, Commit(writes)) in &self.commits {
                let mut rest = writes.as_slice();
                while let Ok(written) = rmp_serde::from_read::<_, Written>(&mut rest) {
                    written.apply(db)?;
                }
                db.execute("UPDATE commits SET count = ?", [number])?;
            }
            transaction.commit()
        };
        redo().map_err(OpenError::failed(&self.path))
    }
}

pub fn count(db: &Connection) -> rusqlite::Result<u64> {
    db.prepare_cached("SELECT count FROM commits")?.query_row([], |row| row.get(0))
}

fn checksum(number: u64, writes: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&number.to_le_bytes());
    sum.update(writes);
    sum.finalize()
}
