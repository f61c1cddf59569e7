//! The one thread that writes to a file. Commits that are waiting share a transaction, and so a
//! sync. None is answered before that sync has ended.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use linnet_store::backend::{Change, Condition, FailedCondition, Table};
use linnet_store::{Result, StoreError};
use rusqlite::{Connection, Transaction, TransactionBehavior, ffi};
use tokio::sync::oneshot;

use crate::change_log::Changes;
use crate::{file, rows};

/// Bounds how long the first commit of a transaction waits for the last.
const MAX_REQUESTS_AT_ONCE: usize = 2_000;
/// How many of SQLite's instructions a chore runs between two looks at whether to give up.
const STEPS_BETWEEN_LOOKS: i32 = 10_000;

type Outcome = Result<Option<FailedCondition>>;

/// The thread ends when this is dropped or closed.
pub struct Writer {
    jobs: mpsc::Sender<Job>,
    is_closing: Arc<AtomicBool>,
}

enum Job {
    Commit(Request),
    /// Runs outside any transaction.
    Chore(Box<dyn FnOnce(&Connection) + Send>),
    Close(oneshot::Sender<rusqlite::Result<()>>),
}

/// Commits that do not depend on each other.
struct Request {
    commits: Vec<Vec<Change>>,
    reply: oneshot::Sender<Result<Vec<Option<FailedCondition>>>>,
}

impl Writer {
    pub fn start(db: Connection, table: Table) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let is_closing = Arc::default();
        let writer = Self { jobs: sender, is_closing: Arc::clone(&is_closing) };
        let thread = std::thread::Builder::new().name("sqlite".to_owned());
        thread.spawn(move || serve(db, table, &jobs, &is_closing))?;
        Ok(writer)
    }

    pub async fn commit(&self, commits: Vec<Vec<Change>>) -> Result<Vec<Option<FailedCondition>>> {
        self.ask(|reply| Job::Commit(Request { commits, reply })).await?
    }

    pub async fn run<T: Send + 'static>(
        &self,
        chore: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let job =
            |reply: oneshot::Sender<_>| Job::Chore(Box::new(|db| drop(reply.send(chore(db)))));
        self.ask(job).await?.map_err(StoreError::unavailable)
    }

    /// Waits for no long chore, whether it has begun or not. Each is rolled back.
    pub async fn close(&self) -> Result<()> {
        self.is_closing.store(true, Ordering::Relaxed);
        self.ask(Job::Close).await?.map_err(StoreError::unavailable)
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        // If the thread has ended, this drops `reply`.
        self.jobs.send(job(reply)).ok();
        answer.await.map_err(|_| StoreError::unavailable("it has been closed"))
    }
}

fn serve(
    mut db: Connection,
    table: Table,
    jobs: &mpsc::Receiver<Job>,
    is_closing: &Arc<AtomicBool>,
) {
    let mut next = None;
    while let Some(job) = next.take().or_else(|| jobs.recv().ok()) {
        match job {
            Job::Commit(first) => {
                let waiting = jobs.try_iter().map_while(|job| match job {
                    Job::Commit(request) => Some(request),
                    other => {
                        next = Some(other);
                        None
                    }
                });
                commit_together(&db, Changes::new(table), std::iter::once(first).chain(waiting));
            }
            Job::Chore(chore) => {
                let is_closing = is_closing.clone();
                let gives_up = move || is_closing.load(Ordering::Relaxed);
                db.progress_handler(STEPS_BETWEEN_LOOKS, Some(gives_up)).ok();
                chore(&db);
                db.progress_handler(0, None::<fn() -> bool>).ok();
            }
            Job::Close(reply) => {
                let closed = file::empty_log(&db).and(db.close().map_err(|(_, error)| error));
                return drop(reply.send(closed));
            }
        }
    }
}

fn commit_together(db: &Connection, mut log: Changes, requests: impl Iterator<Item = Request>) {
    let mut transaction = Transaction::new_unchecked(db, TransactionBehavior::Immediate);
    let mut answers = Vec::new();
    // Skips the commits whose callers have given up. They have cleared their caches already, so a write
    // that landed now would go unnoticed.
    let requests = requests.filter(|request| !request.reply.is_closed());
    for Request { commits, reply } in requests.take(MAX_REQUESTS_AT_ONCE) {
        let outcomes = transaction
            .as_ref()
            .ok()
            .map(|db| commits.into_iter().map(|changes| apply(db, changes, &mut log)).collect());
        match outcomes.unwrap_or(Ok(Ok(Vec::new()))) {
            Ok(outcomes) => answers.push((reply, outcomes)),
            Err(error) => {
                answers.push((reply, Ok(Vec::new())));
                transaction = Err(error);
            }
        }
    }
    let ended = transaction
        .and_then(|open| log.write(&open).and_then(|()| open.commit()))
        .map_err(Arc::new);
    for (reply, outcome) in answers {
        // The caller may have gone.
        reply.send(ended.clone().map_err(write_failure).and(outcome)).ok();
    }
}

/// SQLite also needs room for the index that it keeps beside its log.
fn write_failure(error: Arc<rusqlite::Error>) -> StoreError {
    match error.sqlite_error().map(|error| error.extended_code) {
        Some(ffi::SQLITE_FULL | ffi::SQLITE_IOERR_SHMSIZE) => StoreError::DiskFull(error.into()),
        _ => StoreError::unavailable(error),
    }
}

/// All that can refuse a commit comes before its first write, so there is never a part to undo.
/// An error from SQLite ends the whole transaction.
fn apply(db: &Connection, changes: Vec<Change>, log: &mut Changes) -> rusqlite::Result<Outcome> {
    let mut results = Vec::with_capacity(changes.len());
    for (index, change) in changes.into_iter().enumerate() {
        let found = match change {
            Change::Put(_, Condition::Always) | Change::Delete(_, Condition::Always) => None,
            _ => rows::get(db, change.key().clone())?,
        };
        if !change.condition().holds_for(found.as_ref()) {
            return Ok(Ok(Some(FailedCondition { change: index, found })));
        }
        if matches!(change, Change::Check(..)) {
            continue;
        }
        // If the commit fails after all, the link is only read once more.
        found.iter().for_each(|before| log.add(before));
        let deleted = matches!(change, Change::Delete(..)).then(|| change.key().clone());
        match change.applied_to(found) {
            Ok(item) => results.push((item, deleted)),
            Err(error) => return Ok(Err(error)),
        }
    }
    for (item, deleted) in results {
        item.iter().for_each(|after| log.add(after));
        item.map_or(Ok(()), |item| rows::put(db, &item))?;
        deleted.map_or(Ok(()), |key| rows::delete(db, &key))?;
    }
    Ok(Ok(None))
}
