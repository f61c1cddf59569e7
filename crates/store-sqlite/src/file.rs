//! One table's file, and how connections to it are set up.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use linnet_store::backend::Table;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::integrity::redo_log;
use crate::schema::{APPLICATION_ID, VERSION};

/// A commit returns only once the log is on the disk, and no reader sees it before.
pub const SETTINGS: &str = "
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 67108864;";
/// The log is folded in at this size, by when many of its pages have been written several times.
const LOG_BYTES: i32 = 40_000_000;
/// For a lock that another program holds.
pub const USUAL_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0} is missing")]
    Missing(PathBuf),
    #[error("{0} is empty, or is not one of Linnet's databases")]
    Foreign(PathBuf),
    #[error("{0} was written by a newer Linnet")]
    Newer(PathBuf),
    #[error("{0} has lost confirmed changes")]
    Behind(PathBuf),
    #[error("cannot open {0}")]
    Failed(PathBuf, #[source] Box<dyn Error + Send + Sync>),
}

impl OpenError {
    pub(crate) fn failed<E: Error + Send + Sync + 'static>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self::Failed(path.to_owned(), error.into())
    }
}

pub fn path(folder: &Path, table: Table) -> PathBuf {
    folder.join(format!("{table}.sqlite"))
}

pub fn beside(main: &Path, suffix: &str) -> PathBuf {
    let mut file = main.as_os_str().to_owned();
    file.push(suffix);
    file.into()
}

/// With the files that are kept beside it.
pub fn remove(main: &Path) -> io::Result<()> {
    remove_beside(main, &[redo_log::SUFFIX, "-wal", "-shm", "-journal", ""])
}

pub fn remove_beside(main: &Path, suffixes: &[&str]) -> io::Result<()> {
    for suffix in suffixes {
        match fs::remove_file(beside(main, suffix)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// To be asked before a database is opened: SQLite takes an empty file for a new database, and
/// deletes the log beside it.
pub fn require_content(path: &Path) -> Result<(), OpenError> {
    match path.metadata() {
        Err(_) if !path.exists() => Err(OpenError::Missing(path.to_owned())),
        Ok(file) if file.len() == 0 => Err(OpenError::Foreign(path.to_owned())),
        _ => Ok(()),
    }
}

pub fn connect(path: &Path) -> Result<Connection, OpenError> {
    require_content(path)?;
    let open = || {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(path, flags)?;
        let number = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        let identity = (number("application_id")?, number("user_version")?);
        db.execute_batch(SETTINGS)?;
        db.pragma_update(None, "wal_autocheckpoint", LOG_BYTES / number("page_size")?)?;
        // Otherwise a statement with a range is compiled again for each new pair of bounds.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        Ok::<_, rusqlite::Error>((db, identity))
    };
    match open() {
        Ok((db, (APPLICATION_ID, ..=VERSION))) => Ok(db),
        Ok((_, (APPLICATION_ID, _))) => Err(OpenError::Newer(path.to_owned())),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(OpenError::failed(path)(error))
        }
        _ => Err(OpenError::Foreign(path.to_owned())),
    }
}

/// Folds the log into the main file. Returns false if a reader has kept it from that for longer than `patience`.
pub fn empty_log(db: &Connection, patience: Duration) -> rusqlite::Result<bool> {
    db.busy_timeout(patience)?;
    let was_kept_from_it = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0));
    db.busy_timeout(USUAL_PATIENCE)?;
    was_kept_from_it.map(|was_kept: bool| !was_kept)
}

/// Leaves the log as it is when the connection closes, even if it is the last.
pub fn keep_log(db: &Connection) -> rusqlite::Result<()> {
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).map(drop)
}
