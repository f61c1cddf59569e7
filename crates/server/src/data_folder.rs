//! The folder that holds everything that lasts. `docs/reference/storage.md` lists its files.

mod check;
mod conversion;
mod repair;
mod restore;
mod root_key;
mod secrets;
mod snapshot;
mod space;
mod state;
mod steady_clock;

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use axum::BoxError;
use linnet_click_log::ClickLog;
use linnet_domain::{Secret, SecretKind, VisitorHasher};
use linnet_store::StoreError;
use linnet_store_sqlite::OpenError;

pub use check::{Checked, Fault, Progress, Tally};
pub use repair::Salvaged;
pub use snapshot::FolderSnapshot;
use state::State;

type Result<T, E = DataFolderError> = std::result::Result<T, E>;

const LOCK: &str = "lock";
const ROOT_KEY_HASH: &str = "root-key.sha256";
const HASHING_SECRET: &str = "hashing-secret";
const CLICK_LOG: &str = "click-log";
const STICKY_BIT: u32 = 0o1000;

/// Private to its owner, and locked while this lives.
pub struct DataFolder {
    path: PathBuf,
    /// `None` in one that is only read, while a server may be using it.
    _lock: Option<File>,
}

#[derive(Debug, thiserror::Error)]
pub enum DataFolderError {
    #[error("another Linnet is using the data folder {0}; stop it, or choose another with --data")]
    InUse(PathBuf),
    #[error(
        "{0} is shared by all users, so it cannot be made private; give --data a folder inside it"
    )]
    Shared(PathBuf),
    #[error("{0} is damaged; `linnet keys reset-root` makes a new root key")]
    RootKeyDamaged(PathBuf),
    #[error(
        "{0} is missing from a folder that has been used; restore it from a backup, or give --data a new folder to start from nothing"
    )]
    Missing(PathBuf),
    #[error("{0} is empty or damaged; restore it from a backup, or try `linnet repair`")]
    Damaged(PathBuf),
    #[error(
        "{0} is missing, empty or damaged; restore it from a backup, or set LINNET_HASHING_SECRET and start with --change-hashing-secret. With a new secret, every visitor counts as new, and earlier clicks cannot be erased by address"
    )]
    HashingSecret(PathBuf),
    #[error(
        "the server on {0} last ran with another hashing secret; set LINNET_HASHING_SECRET as it is for the server"
    )]
    OtherHashingSecret(PathBuf),
    #[error(
        "LINNET_HASHING_SECRET has been set, changed or dropped since the last start on {0}. Every visitor would count as new, and earlier clicks could not be erased by address. Put it back as it was, or start once with --change-hashing-secret"
    )]
    ChangedHashingSecret(PathBuf),
    #[error("{0} was written by a newer Linnet")]
    Newer(PathBuf),
    #[error(
        "the folder has two databases, {current} and {stray}, as if an older Linnet had been started on it; move {stray} away"
    )]
    TwoDatabases { current: PathBuf, stray: PathBuf },
    #[error("the data in {0} could not be converted, and is unchanged")]
    Conversion(PathBuf, #[source] StoreError),
    #[error("{0} is not a Linnet data folder; name the right one with --data")]
    NotLinnets(PathBuf),
    #[error(
        "{0} has lost changes that were confirmed, so a link could be missing or out of date; run `linnet repair`, with --from if there is a backup"
    )]
    Behind(PathBuf),
    #[error("{0} is being converted; start `linnet serve` on it, and let that finish")]
    Converting(PathBuf),
    #[error("{0} is not empty, and a restore overwrites nothing; give --data a new folder")]
    NotEmpty(PathBuf),
    #[error("a restore into {0} did not finish; run `linnet restore` again")]
    Restoring(PathBuf),
    #[error("cannot use {0}")]
    Unusable(PathBuf, #[source] BoxError),
}

impl DataFolder {
    /// Opens the folder, making it if need be.
    pub fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(unusable(path))?;
        let path = path.canonicalize().map_err(unusable(path))?;
        if fs::metadata(&path).map_err(unusable(&path))?.permissions().mode() & STICKY_BIT != 0 {
            return Err(DataFolderError::Shared(path));
        }
        // SQLite makes its files readable by all, and lets a second process open them.
        fs::set_permissions(&path, Permissions::from_mode(0o700)).map_err(unusable(&path))?;
        let lock = File::create(path.join(LOCK)).map_err(unusable(&path))?;
        let folder = match lock.try_lock() {
            Ok(()) => Self { path, _lock: Some(lock) },
            Err(TryLockError::WouldBlock) => return Err(DataFolderError::InUse(path)),
            Err(TryLockError::Error(error)) => return Err(unusable(&path)(error)),
        };
        folder.use_reserve_if_needed();
        if folder.state()? == State::New && !folder.path.join(HASHING_SECRET).exists() {
            // Saved first, so that a first start that is cut off is not taken for a loss.
            folder.save_state(&State::New)?;
            let secret = Secret::random(&mut rand::rng(), SecretKind::Hashing);
            folder.save_hashing_secret(&secret)?;
        }
        Ok(folder)
    }

    /// Whether a server has ever run on the folder at `path`.
    pub fn exists(path: &Path) -> bool {
        path.join(state::FILE).exists() || State::inferred_from_files(path) != State::New
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn open_click_log(&self, hasher: VisitorHasher) -> Result<ClickLog> {
        let path = self.path.join(CLICK_LOG);
        let log = ClickLog::open(&path, hasher).map_err(unusable(&path))?;
        sync_folder(&self.path).map_err(unusable(&self.path))?;
        Ok(log)
    }

    fn read(&self, name: &str) -> Result<Option<String>> {
        let path = self.path.join(name);
        match fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            other => other.map(Some).map_err(unusable(&path)),
        }
    }

    /// Replaces a file whole or not at all.
    fn write(&self, name: &str, line: &str) -> Result<()> {
        let path = self.path.join(name);
        let draft = self.path.join(format!("{name}.new"));
        let replace = || {
            let mut file = File::create(&draft)?;
            file.set_permissions(Permissions::from_mode(0o600))?;
            writeln!(file, "{line}")?;
            file.sync_all()?;
            fs::rename(&draft, &path)?;
            sync_folder(&self.path)
        };
        replace().map_err(unusable(&path))
    }
}

impl From<OpenError> for DataFolderError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Missing(file) => Self::Missing(file),
            OpenError::Foreign(file) => Self::Damaged(file),
            OpenError::Newer(file) => Self::Newer(file),
            OpenError::Behind(file) => Self::Behind(file),
            OpenError::Failed(file, cause) => Self::Unusable(file, cause),
        }
    }
}

/// Syncs a folder, so that new or renamed files survive a power cut.
fn sync_folder(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

fn unusable<E: Into<BoxError>>(path: &Path) -> impl FnOnce(E) -> DataFolderError {
    move |error| DataFolderError::Unusable(path.to_owned(), error.into())
}
