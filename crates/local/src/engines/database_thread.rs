//! A thread that serves one connection to the embedded database.
//!
//! Left alone, the engine waits for the disk after every write. Here the writes that are waiting
//! share one wait, and none is answered, or read back here, before it is on the disk.

use std::fs::File;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc;

use axum::BoxError;
use axum::body::Bytes;
use axum::response::Response;
use dynoxide::Database;
use tokio::sync::oneshot;

use super::{EngineError, dynamodb};

/// Bounds how long a read waits behind writes.
const MAX_CALLS_AT_ONCE: usize = 64;

#[derive(Clone)]
pub struct DatabaseThread(mpsc::Sender<Call>);

struct Call {
    operation: String,
    body: Bytes,
    reply: oneshot::Sender<Response>,
}

impl DatabaseThread {
    /// `file` is where its writes go, if anywhere. The thread ends with the last handle.
    pub fn start(database: Database, file: Option<&Path>) -> Result<Self, EngineError> {
        let log = file.map(|file| take_over_syncing(&database, file)).transpose()?;
        let (sender, calls) = mpsc::channel();
        std::thread::Builder::new().name("database".to_owned()).spawn(move || {
            let ended = catch_unwind(AssertUnwindSafe(|| serve(&database, log.as_ref(), &calls)));
            // Nothing now says what is on the disk. A new start reads what is.
            if let Err(error) =
                ended.unwrap_or_else(|_| Err(io::Error::other("the engine panicked")))
            {
                tracing::error!(%error, "the database cannot be written");
                std::process::exit(1);
            }
        })?;
        Ok(Self(sender))
    }

    pub async fn answer(&self, operation: String, body: Bytes) -> Result<Response, BoxError> {
        let (reply, answer) = oneshot::channel();
        self.0.send(Call { operation, body, reply }).map_err(|_| "the database has stopped")?;
        Ok(answer.await?)
    }
}

/// Returns SQLite's write-ahead log. Syncing it after a commit is all that `synchronous = FULL`
/// adds to `NORMAL`, which is what this call of the engine's sets.
fn take_over_syncing(database: &Database, file: &Path) -> Result<File, EngineError> {
    let mut log = file.as_os_str().to_owned();
    log.push("-wal");
    let log = File::open(log)?;
    database.disable_bulk_loading()?;
    Ok(log)
}

fn serve(database: &Database, log: Option<&File>, calls: &mpsc::Receiver<Call>) -> io::Result<()> {
    let answer = |call: Call| (call.reply, dynamodb::answer(database, &call.operation, &call.body));
    while let Ok(first) = calls.recv() {
        let mut writes = Vec::new();
        for call in std::iter::once(first).chain(calls.try_iter()).take(MAX_CALLS_AT_ONCE) {
            if dynamodb::only_reads(&call.operation) {
                deliver(answer(call));
            } else {
                writes.push(call);
            }
        }
        // Whoever gave up on a write has told the caches already, which would miss it if it came now.
        writes.retain(|call| !call.reply.is_closed());
        let written: Vec<_> = writes.into_iter().map(answer).collect();
        log.filter(|_| !written.is_empty()).map_or(Ok(()), File::sync_data)?;
        written.into_iter().for_each(deliver);
    }
    Ok(())
}

/// The caller may have gone.
fn deliver((reply, response): (oneshot::Sender<Response>, Response)) {
    reply.send(response).ok();
}
