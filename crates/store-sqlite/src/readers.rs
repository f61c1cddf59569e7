//! Connections that only read, so that no read waits for a write or its sync.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use linnet_store::backend::Table;
use linnet_store::{Result, StoreError};
use rusqlite::Connection;

use crate::{OpenError, file};

/// Each takes two file descriptors.
const MAX_CONNECTIONS: usize = 8;

/// A connection is `None` once it is closed.
pub struct Readers(Vec<Mutex<Option<Connection>>>);

impl Readers {
    pub fn open(path: &Path, table: Table) -> Result<Self, OpenError> {
        // Any commit empties a reader's cache, and the system caches the file anyway. Only the links are read far
        // more often than they are written.
        let kilobytes = if table == Table::Links { 1024 } else { 128 };
        let connect = |_| {
            let db = file::connect(path)?;
            db.pragma_update(None, "cache_size", -kilobytes).map_err(OpenError::failed(path))?;
            Ok(Mutex::new(Some(db)))
        };
        // Visitors and counting have threads of their own, beside one for each core.
        let threads = std::thread::available_parallelism().map_or(1, usize::from) + 2;
        (0..threads.min(MAX_CONNECTIONS)).map(connect).collect::<Result<_, _>>().map(Self)
    }

    pub fn run<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let free = self.0.iter().find_map(|connection| connection.try_lock().ok());
        let db = free.unwrap_or_else(|| self.0[0].lock().unwrap_or_else(PoisonError::into_inner));
        let db = db.as_ref().ok_or_else(|| StoreError::unavailable("it has been closed"))?;
        read(db).map_err(StoreError::unavailable)
    }

    pub fn close(&self) {
        for connection in &self.0 {
            connection.lock().unwrap_or_else(PoisonError::into_inner).take();
        }
    }
}
