//! The click archive: one row for each click, in compressed JSON Lines files.
//!
//! A file holds the clicks of one hour from a run of records. A replayed batch may be cut differently,
//! so files can overlap, and readers skip the ids that they have seen. `docs/storage.md` has the layout.

mod erase;
mod file;
mod leftovers;
mod position;
mod prune;
mod read;
mod row;
mod walk;
mod write;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use object_store::aws::AmazonS3Builder;
use object_store::local::LocalFileSystem;
use object_store::{ObjectStore, RetryConfig};
use tokio::sync::Mutex;

pub use erase::Erased;
pub use file::FOLDER;
pub use leftovers::remove_leftovers;
pub use position::Position;
pub use row::{Row, RowId};

/// How many files are read or written at once.
const CONCURRENCY: usize = 8;

#[derive(Clone)]
pub struct Archive {
    files: Arc<dyn ObjectStore>,
    rewrites: Rewrites,
}

/// What stops two erasures from each putting back the rows that the other removed.
#[derive(Clone)]
enum Rewrites {
    /// S3 replaces a file only if it is still the one that was read.
    Conditional,
    /// A folder cannot, but it has only one server.
    OneAtATime(Arc<Mutex<()>>),
}

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("the click archive is unavailable; try again")]
    Storage(#[from] object_store::Error),
    #[error("the archive file {file} is damaged; restore or delete it")]
    Damaged { file: String, source: std::io::Error },
}

impl Archive {
    /// Opens `s3://BUCKET`, or a folder.
    pub fn at(location: &str) -> Result<Self, ArchiveError> {
        location
            .strip_prefix("s3://")
            .map_or_else(|| Self::in_folder(Path::new(location)), Self::in_bucket)
    }

    /// Takes its region and credentials from Lambda's environment.
    fn in_bucket(bucket: &str) -> Result<Self, ArchiveError> {
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(10),
            ..RetryConfig::default()
        };
        // Plain HTTP is used only if `AWS_ENDPOINT_URL` asks for it, as for an emulator.
        let s3 = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_allow_http(true)
            .with_retry(retry);
        Ok(Self { files: Arc::new(s3.build()?), rewrites: Rewrites::Conditional })
    }

    /// The folder must exist. The archive is its subfolder `clicks`.
    pub fn in_folder(folder: &Path) -> Result<Self, ArchiveError> {
        let files =
            LocalFileSystem::new_with_prefix(folder)?.with_fsync(true).with_automatic_cleanup(true);
        Ok(Self::with_one_writer(files))
    }

    /// On files that no other process writes.
    pub fn with_one_writer(files: impl ObjectStore) -> Self {
        Self { files: Arc::new(files), rewrites: Rewrites::OneAtATime(Arc::default()) }
    }
}
