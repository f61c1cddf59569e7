//! Files that the dashboard is importing. One comes in parts that each fit into one of Lambda's requests, and is
//! read again at each step. On AWS they lie beside the exports, which the bucket deletes after a day.

use std::sync::Arc;

use futures_util::TryStreamExt;
use jiff::{SignedDuration, Timestamp};
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::{Error, ObjectStore, ObjectStoreExt};

use crate::{Result, delete_all};

/// One machine keeps them in memory, so that a password in a file never reaches its disk.
const BYTES_IN_MEMORY: u64 = 96 << 20;
const LIFE_IN_MEMORY: SignedDuration = SignedDuration::from_hours(3);

#[derive(Clone)]
pub struct Uploads {
    files: Arc<dyn ObjectStore>,
    is_in_memory: bool,
}

impl Uploads {
    pub fn in_bucket(files: Arc<dyn ObjectStore>) -> Self {
        Self { files, is_in_memory: false }
    }

    pub fn in_memory() -> Self {
        Self { files: Arc::new(InMemory::new()), is_in_memory: true }
    }

    /// Whoever knows the `name` can read the file.
    pub async fn put(&self, name: &str, part: usize, bytes: Vec<u8>) -> Result<()> {
        self.files.put(&path(name, part), bytes.into()).await?;
        self.forget_old().await
    }

    /// `None` if any of its parts is gone.
    pub async fn get(&self, name: &str, parts: usize) -> Result<Option<Vec<u8>>> {
        let mut whole = Vec::new();
        for part in 0..parts {
            match self.files.get(&path(name, part)).await {
                // S3 says the second to a role that may not list the files.
                Err(Error::NotFound { .. } | Error::PermissionDenied { .. }) => return Ok(None),
                found => whole.extend(found?.bytes().await?),
            }
        }
        Ok(Some(whole))
    }

    /// Also the oldest, while they take too much room.
    pub async fn forget_old(&self) -> Result<()> {
        if !self.is_in_memory {
            return Ok(());
        }
        let mut parts: Vec<_> = self.files.list(None).try_collect().await?;
        parts.sort_by_key(|part| std::cmp::Reverse(part.last_modified));
        let oldest = (Timestamp::now() - LIFE_IN_MEMORY).as_second();
        let mut bytes = 0;
        parts.retain(|part| {
            bytes += part.size;
            bytes > BYTES_IN_MEMORY || part.last_modified.timestamp() < oldest
        });
        Ok(delete_all(&*self.files, parts.into_iter().map(|part| part.location).collect()).await?)
    }
}

fn path(name: &str, part: usize) -> Path {
    Path::from_iter(["exports", "uploads", name, &part.to_string()])
}
