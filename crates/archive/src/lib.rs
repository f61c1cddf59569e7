//! The click archive: one row for each click, in Parquet files.
//!
//! Counting writes small *loose* files, each with one hour's clicks from a run of records. They are merged into
//! *packs*, which are sorted by workspace and link. Files can overlap, after a replay or a crash, so readers take each
//! row's id once. `docs/reference/storage.md` has the layout.

mod copy;
pub mod exports;
mod files;
mod format;
mod read;
mod upkeep;
mod uploads;
mod write;

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use object_store::ObjectStore;
use object_store::local::LocalFileSystem;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Mutex, Semaphore};

pub use copy::ArchiveFile;
pub use files::bucket::{bucket_settings, delete_all, open_bucket};
pub use files::names::FOLDER;
pub use files::roll::ROLL;
pub use files::row::{Row, RowId};
pub use read::filter::{RowFilter, Scope};
pub use read::page::{RowTest, Rows, Selection};
pub use read::position::Position;
pub use read::scan::Scanned;
pub use upkeep::erase::{Erased, ErasedUpTo};
pub use upkeep::leftovers::remove_leftovers;

pub use uploads::Uploads;

use exports::Exports;

type Result<T, E = ArchiveError> = std::result::Result<T, E>;

/// How many files are read or written at once.
const CONCURRENCY: usize = 32;
/// Further reports wait, which bounds the memory that they take together.
const SCANS_AT_ONCE: usize = 2;

#[derive(Clone)]
pub struct Archive {
    files: Arc<dyn ObjectStore>,
    storage: Storage,
    scans: Arc<Semaphore>,
    /// The most single clicks that one report goes through.
    pub max_scanned: u64,
    /// One machine has no need of them.
    pub exports: Option<Exports>,
    pub uploads: Uploads,
}

#[derive(Clone)]
enum Storage {
    /// It lists files in order, and can replace one on condition that it is still the one that was read.
    S3,
    /// A folder can do neither of those. But only one server uses it, and this lock makes erasing and
    /// packing take turns.
    Folder {
        path: PathBuf,
        turn: Arc<Mutex<()>>,
        /// The same folder, for writes that need no sync.
        roll: Arc<LocalFileSystem>,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error("the click archive is unavailable; try again")]
    Storage(#[from] object_store::Error),
    #[error("the archive file {file} is damaged")]
    Damaged { file: String, source: std::io::Error },
    #[error("the click archive is being converted after an upgrade; try again in a few minutes")]
    Converting,
    #[error("the click archive kept changing while it was read; try again")]
    Changing,
    #[error("these days have too many files of clicks for one report; choose fewer days")]
    TooManyFiles,
}

impl Archive {
    /// Opens `s3://BUCKET`, or a folder.
    pub fn at(location: &str) -> Result<Self> {
        let Some(name) = location.strip_prefix("s3://") else {
            return Self::in_folder(Path::new(location));
        };
        let bucket = open_bucket(name)?;
        Ok(Self {
            uploads: Uploads::in_bucket(Arc::new(bucket.clone())),
            exports: Some(Exports::new(Arc::new(bucket.clone()), bucket.clone())),
            ..Self::on_s3(bucket)
        })
    }

    /// The folder must exist. The archive is its subfolder `clicks`.
    pub fn in_folder(folder: &Path) -> Result<Self> {
        let open = || {
            Result::<_>::Ok(LocalFileSystem::new_with_prefix(folder)?.with_automatic_cleanup(true))
        };
        let storage =
            Storage::Folder { path: folder.to_owned(), turn: Arc::default(), roll: open()?.into() };
        Ok(Self::new(open()?.with_fsync(true), storage))
    }

    /// On S3, or what behaves like it.
    pub fn on_s3(files: impl ObjectStore) -> Self {
        Self::new(files, Storage::S3)
    }

    fn new(files: impl ObjectStore, storage: Storage) -> Self {
        let scans = Arc::new(Semaphore::new(SCANS_AT_ONCE));
        Self {
            files: Arc::new(files),
            storage,
            scans,
            max_scanned: 50_000_000,
            exports: None,
            uploads: Uploads::in_memory(),
        }
    }
}

fn damaged(file: impl AsRef<str>) -> impl FnOnce(std::io::Error) -> ArchiveError {
    move |source| ArchiveError::Damaged { file: file.as_ref().to_owned(), source }
}

/// For work that goes on past a damaged file, and names it.
fn unless_damaged<T>(outcome: Result<T>, damaged: &mut BTreeSet<String>) -> Result<Option<T>> {
    match outcome {
        Err(ArchiveError::Damaged { file, source }) => {
            tracing::error!(file, error = %source, "a damaged archive file was left out");
            damaged.insert(file);
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

/// Does work on a file's contents. It has a thread for each core and no more, since a thread keeps some of the memory
/// that it has used.
async fn blocking<T: Send + 'static>(
    file: impl AsRef<str>,
    work: impl FnOnce() -> std::io::Result<T> + Send + 'static,
) -> Result<T> {
    static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let threads = Builder::new_current_thread().max_blocking_threads(cores).build();
        threads.expect("a runtime with no drivers needs nothing of the system")
    });
    let outcome = THREADS.spawn_blocking(work).await;
    outcome.unwrap_or_else(|panic| Err(panic.into())).map_err(damaged(file))
}
