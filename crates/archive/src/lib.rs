//! The click archive: one row for each click, in compressed JSON Lines files.
//!
//! Counting writes small *loose* files, each with one hour's clicks from a run of records. Once a day is over, they
//! are replaced by a few *packs*. Files can overlap, after a replay or a crash, so readers go by each row's
//! `Place` and take it once. `docs/reference/storage.md` has the layout.

mod copy;
pub mod exports;
mod files;
mod read;
mod upkeep;
mod write;

use std::path::Path;
use std::sync::Arc;

use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use tokio::sync::Mutex;

pub use copy::ArchiveFile;
pub use files::bucket::{bucket_settings, delete_all, open_bucket};
pub use files::names::FOLDER;
pub use files::row::{Row, RowId};
pub use read::position::Position;
pub use read::{Rows, Selection};
pub use upkeep::erase::{Erased, ErasedUpTo};
pub use upkeep::leftovers::remove_leftovers;

use exports::Exports;

type Result<T, E = ArchiveError> = std::result::Result<T, E>;

/// How many files are read or written at once.
const CONCURRENCY: usize = 32;

#[derive(Clone)]
pub struct Archive {
    files: Arc<dyn ObjectStore>,
    storage: Storage,
    /// One machine has no need of them.
    pub exports: Option<Exports>,
}

#[derive(Clone)]
enum Storage {
    /// It lists files in order, and can replace one on condition that it is still the one that was read.
    S3,
    /// A folder can do neither of those. But only one server uses it, and this lock makes erasing and
    /// packing take turns.
    Folder(Arc<Mutex<()>>),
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
    pub fn at(location: &str) -> Result<Self> {
        let Some(name) = location.strip_prefix("s3://") else {
            return Self::in_folder(Path::new(location));
        };
        let bucket = open_bucket(name)?;
        Ok(Self {
            exports: Some(Exports::new(Arc::new(bucket.clone()), bucket.clone())),
            ..Self::on_s3(bucket)
        })
    }

    /// The folder must exist. The archive is its subfolder `clicks`.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let files =
            LocalFileSystem::new_with_prefix(folder)?.with_fsync(true).with_automatic_cleanup(true);
        Ok(Self { files: Arc::new(files), storage: Storage::Folder(Arc::default()), exports: None })
    }

    /// On S3, or what behaves like it.
    pub fn on_s3(files: impl ObjectStore) -> Self {
        Self { files: Arc::new(files), storage: Storage::S3, exports: None }
    }
}
