//! The one thread that writes to a file. Commits that are waiting share a transaction, and so a
//! sync. None is answered before that sync has ended.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use linnet_store::backend::{Change, FailedCondition};
use linnet_store::{Result, StoreError};
use tokio::sync::oneshot;

use crate::database::{Database, Verdicts};

/// Bounds how long the first commit of a transaction waits for the last.
const MAX_REQUESTS_AT_ONCE: usize = 2_000;
/// After so long without a job, the log is folded into the main file.
const IDLE_AFTER: Duration = Duration::from_secs(1);

/// The thread ends when this is dropped or closed.
pub struct Writer(mpsc::Sender<Job>);

enum Job {
    Commit(Request),
    /// Runs outside any transaction.
    Chore(Box<dyn FnOnce(&mut Database) + Send>),
    Close(oneshot::Sender<Result<()>>),
}

/// Commits that do not depend on each other.
struct Request {
    commits: Vec<Vec<Change>>,
    reply: oneshot::Sender<Verdicts>,
}

impl Writer {
    pub fn start(database: Database) -> io::Result<Self> {
        let (sender, jobs) = mpsc::channel();
        let thread = std::thread::Builder::new().name("sqlite".to_owned());
        thread.spawn(move || serve(database, &jobs))?;
        Ok(Self(sender))
    }

    pub async fn commit(&self, commits: Vec<Vec<Change>>) -> Result<Vec<Option<FailedCondition>>> {
        self.ask(|reply| Job::Commit(Request { commits, reply })).await?
    }

    pub async fn run<T: Send + 'static>(
        &self,
        chore: impl FnOnce(&mut Database) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.ask(|reply| Job::Chore(Box::new(|database| drop(reply.send(chore(database)))))).await?
    }

    pub async fn close(&self) -> Result<()> {
        self.ask(Job::Close).await?
    }

    async fn ask<T>(&self, job: impl FnOnce(oneshot::Sender<T>) -> Job) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        // If the thread has ended, this drops `reply`.
        self.0.send(job(reply)).ok();
        answer.await.map_err(|_| StoreError::unavailable("it has been closed"))
    }
}

fn serve(mut database: Database, jobs: &mpsc::Receiver<Job>) {
    let mut next = None;
    loop {
        match next.take().map_or_else(|| jobs.recv_timeout(IDLE_AFTER), Ok) {
            Ok(Job::Commit(first)) => {
                let waiting = jobs.try_iter().map_while(|job| match job {
                    Job::Commit(request) => Some(request),
                    other => {
                        next = Some(other);
                        None
                    }
                });
                // Skips the commits whose callers have given up. They have cleared their caches already, so a write
                // that landed now would go unnoticed.
                let requests = (std::iter::once(first).chain(waiting))
                    .filter(|request| !request.reply.is_closed())
                    .map(|Request { commits, reply }| (reply, commits));
                for (reply, verdicts) in database.commit(requests.take(MAX_REQUESTS_AT_ONCE)) {
                    // The caller may have gone.
                    reply.send(verdicts).ok();
                }
                database.fold_long_log();
            }
            Ok(Job::Chore(chore)) => chore(&mut database),
            Ok(Job::Close(reply)) => return drop(reply.send(database.close())),
            // If it fails, the next idle second tries again.
            Err(RecvTimeoutError::Timeout) => drop(database.fold_log()),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
