//! One table's file, as its only writer has it.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use linnet_store::backend::{Change, Condition, FailedCondition, Table};
use linnet_store::{Result, StoreError};
use rusqlite::{Connection, Transaction, TransactionBehavior, ffi};

use crate::change_log::Changes;
use crate::integrity::damage;
use crate::integrity::redo_log::{self, Commit, Recorded, RedoLog, Written};
use crate::{OpenError, erasure, file, rows, schema};

/// Enough for a request's reads to end. Other writes wait meanwhile.
const PATIENCE_WITH_READERS: Duration = Duration::from_millis(50);
/// However busy the writer is, it folds the log whenever the redo log has grown by this much.
const REDO_BYTES: u64 = 16 << 20;

/// For each of some commits, the condition that failed.
pub type Verdicts = Result<Vec<Option<FailedCondition>>>;

pub struct Database {
    pub db: Connection,
    /// Closing it would drop all of this process's locks on the file, so it must outlive every connection.
    main_file: File,
    path: PathBuf,
    table: Table,
    /// The index has none, since it is built anew if it falls behind.
    redo_log: Option<RedoLog>,
    fold_at: u64,
    /// How often [`Self::mark_erasure`] has been called.
    pub erasures: u64,
}

impl Database {
    /// Brings the file up to date, and makes any commits again that it has lost.
    pub fn open(folder: &Path, table: Table) -> Result<Self, OpenError> {
        let path = file::path(folder, table);
        let db = file::connect(&path)?;
        let recorded = Recorded::read(&path)?;
        if let commits @ 1.. = recorded.count_lost(&db).map_err(OpenError::failed(&path))? {
            if !recorded.has_last(commits) || damage::fault_in_structure(&db).is_some() {
                // Closing the connection would fold in what is left of the log, and delete the rest.
                file::keep_log(&db).map_err(OpenError::failed(&path))?;
                return Err(OpenError::Behind(path));
            }
            let file = file::beside(&path, "-wal");
            tracing::error!(file = %file.display(), commits, "a log was damaged or missing; its lost commits are made again from their second copy");
            let index = file::path(folder, Table::Index);
            file::remove(&index).map_err(OpenError::failed(&index))?;
            recorded.redo(&db)?;
        }
        schema::migrate(&db, table).map_err(OpenError::failed(&path))?;
        let main_file = File::options().read(true).write(true).open(&path);
        let redo_log = (table != Table::Index).then(|| RedoLog::open(&recorded));
        Ok(Self {
            db,
            main_file: main_file.map_err(OpenError::failed(&path))?,
            redo_log: redo_log.transpose().map_err(OpenError::failed(&path))?,
            path,
            table,
            fold_at: REDO_BYTES,
            erasures: 0,
        })
    }

    /// Makes every caller's commits in one transaction.
    pub fn commit<Caller>(
        &mut self,
        requests: impl Iterator<Item = (Caller, Vec<Vec<Change>>)>,
    ) -> Vec<(Caller, Verdicts)> {
        let mut logs = (Changes::new(self.table), Commit::default());
        let mut transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate);
        let mut answers = Vec::new();
        for (caller, commits) in requests {
            let apply = |changes| self.apply(changes, &mut logs);
            let verdicts = transaction.is_ok().then(|| commits.into_iter().map(apply).collect());
            let verdicts = verdicts.unwrap_or(Ok(Ok(Vec::new()))).unwrap_or_else(|error| {
                transaction = Err(error);
                Ok(Vec::new())
            });
            answers.push((caller, verdicts));
        }
        let (changes, commit) = logs;
        let ended = transaction.and_then(|open| {
            changes.write(&open)?;
            let number = commit.take_number(&open)?;
            open.commit().map(|()| number)
        });
        match (ended, &mut self.redo_log) {
            // The commit stands without its second copy.
            (Ok(Some(number)), Some(log)) => drop(log.add(number, &commit)),
            (Ok(_), _) => {}
            (Err(error), _) => {
                let error = Arc::new(error);
                answers
                    .iter_mut()
                    .for_each(|(_, verdicts)| *verdicts = Err(failure(error.clone())));
            }
        }
        answers
    }

    /// Returns false if a reader is in the way.
    pub fn fold_log(&mut self) -> Result<bool> {
        self.fold_log_within(PATIENCE_WITH_READERS)
    }

    pub fn fold_long_log(&mut self) {
        let bytes = |database: &Self| database.redo_log.as_ref().map_or(0, RedoLog::bytes);
        if bytes(self) >= self.fold_at {
            self.fold_at = bytes(self) + REDO_BYTES;
            self.fold_log().ok();
        }
    }

    /// The logs still have the erased rows. If a reader keeps them from being folded, the scrub does that.
    pub fn mark_erasure(&mut self) -> Result<()> {
        self.erasures += 1;
        erasure::mark(&self.db).map_err(failure)?;
        self.fold_log().map(drop)
    }

    /// One step of [`erasure::scrub`]. While a reader is in the way, it returns `None`.
    pub fn scrub(&mut self, start: u64) -> Result<Option<Option<u64>>> {
        if !self.fold_log()? {
            return Ok(None);
        }
        // A cached page would bring its stray bytes back with its next change.
        self.db.release_memory().map_err(failure)?;
        let page_bytes = self.db.pragma_query_value(None, "page_size", |row| row.get(0));
        let next = erasure::scrub(&self.main_file, page_bytes.map_err(failure)?, start);
        next.map(Some).map_err(StoreError::unavailable)
    }

    pub fn close(mut self) -> Result<()> {
        if !self.fold_log_within(file::USUAL_PATIENCE)? {
            return Err(StoreError::unavailable("another program is reading the database"));
        }
        self.db.close().map_err(|(_, error)| failure(error))?;
        file::remove_beside(&self.path, &[redo_log::SUFFIX]).map_err(StoreError::unavailable)
    }

    fn fold_log_within(&mut self, patience: Duration) -> Result<bool> {
        if file::beside(&self.path, "-wal").metadata().is_ok_and(|log| log.len() == 0)
            && self.redo_log.as_ref().is_none_or(|log| log.bytes() == 0)
        {
            return Ok(true);
        }
        let is_folded = file::empty_log(&self.db, patience).map_err(failure)?;
        if is_folded && let Some(log) = &mut self.redo_log {
            log.clear().map_err(StoreError::unavailable)?;
            self.fold_at = REDO_BYTES;
        }
        Ok(is_folded)
    }

    /// All that can refuse a commit comes before its first write, so there is never a part to undo.
    /// An error from SQLite ends the whole transaction.
    fn apply(
        &self,
        changes: Vec<Change>,
        (log, commit): &mut (Changes, Commit),
    ) -> rusqlite::Result<Result<Option<FailedCondition>>> {
        let mut writes = Vec::with_capacity(changes.len());
        for (index, change) in changes.into_iter().enumerate() {
            let found = match change {
                Change::Put(_, Condition::Always) | Change::Delete(_, Condition::Always) => None,
                _ => rows::get(&self.db, self.table, change.key().clone())?,
            };
            if !change.condition().holds_for(found.as_ref()) {
                return Ok(Ok(Some(FailedCondition { change: index, found })));
            }
            match change {
                Change::Check(..) => continue,
                Change::Delete(ref key, _) => writes.push(Written::Deleted(key.clone())),
                _ => {}
            }
            // If the commit fails after all, the link is only read once more.
            found.iter().for_each(|before| log.add(before));
            match change.applied_to(found) {
                Ok(item) => writes.extend(item.map(Written::Put)),
                Err(error) => return Ok(Err(error)),
            }
        }
        for written in writes {
            if let Written::Put(after) = &written {
                log.add(after);
            }
            written.apply(&self.db)?;
            if self.redo_log.is_some() {
                commit.add(&written)?;
            }
        }
        Ok(Ok(None))
    }
}

/// SQLite also needs room for the index that it keeps beside its log.
pub fn failure(error: impl Into<Arc<rusqlite::Error>>) -> StoreError {
    let error = error.into();
    match error.sqlite_error().map(|error| error.extended_code) {
        Some(ffi::SQLITE_FULL | ffi::SQLITE_IOERR_SHMSIZE) => StoreError::DiskFull(error.into()),
        _ => StoreError::unavailable(error),
    }
}
