//! One table's file: its schema, and how connections to it are set up.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{fs, io};

use linnet_store::backend::Table;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

/// "LNNT", which tells our files from other SQLite databases.
const APPLICATION_ID: i32 = 0x4C4E_4E54;
/// 2 has the change log, and links in shorthand. 0.2.0 must refuse it.
const SCHEMA_VERSION: i32 = 2;

/// A commit returns only once the log is on the disk, and no reader sees it before.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 67108864;";
/// The log is folded in at this size, by when many of its pages have been written several times.
const LOG_BYTES: i32 = 40_000_000;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("{0} is missing")]
    Missing(PathBuf),
    #[error("{0} is empty, or is not one of Linnet's databases")]
    Foreign(PathBuf),
    #[error("{0} was written by a newer Linnet")]
    Newer(PathBuf),
    #[error("cannot open {0}")]
    Failed(PathBuf, #[source] Box<dyn Error + Send + Sync>),
}

impl OpenError {
    pub(crate) fn failed<E: Error + Send + Sync + 'static>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self::Failed(path.to_owned(), error.into())
    }
}

/// `ttl`, `list_pk` and `list_sk` repeat attributes, so that they can be indexed.
pub fn create(path: &Path, table: Table) -> Result<(), OpenError> {
    let layout = match table {
        // Links come in no order of their keys, and are found faster by a narrow index.
        // The index's rows are large.
        Table::Links | Table::Index => "STRICT",
        // Summaries are written in the order of their keys, so neighbours share a page.
        Table::Summaries | Table::Limits => "STRICT, WITHOUT ROWID",
    };
    // A large page wastes less room after its last row. And merging frees much of the file at a time.
    let pages = if table == Table::Index {
        "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL;"
    } else {
        ""
    };
    let statements = format!(
        "{pages} PRAGMA journal_mode = WAL; {SETTINGS}
         BEGIN;
         CREATE TABLE IF NOT EXISTS items (
             pk TEXT NOT NULL, sk TEXT NOT NULL, format INTEGER NOT NULL,
             ttl INTEGER, list_pk TEXT, list_sk TEXT, attributes BLOB NOT NULL,
             PRIMARY KEY (pk, sk)
         ) {layout};
         CREATE INDEX IF NOT EXISTS expiring ON items (ttl) WHERE ttl IS NOT NULL;
         CREATE INDEX IF NOT EXISTS listing ON items (list_pk, list_sk) WHERE list_pk IS NOT NULL;
         CREATE TABLE IF NOT EXISTS chores (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;
         COMMIT;"
    );
    (Connection::open(path).and_then(|db| db.execute_batch(&statements)))
        .map_err(OpenError::failed(path))
}

/// Brings the links' file from the first schema to the present one.
pub fn migrate_links(db: &Connection) -> rusqlite::Result<()> {
    if db.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? < SCHEMA_VERSION {
        let schema = crate::change_log::SCHEMA;
        db.execute_batch(&format!(
            "BEGIN; {schema} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;"
        ))?;
    }
    Ok(())
}

pub fn path(folder: &Path, table: Table) -> PathBuf {
    folder.join(format!("{table}.sqlite"))
}

/// With the files that SQLite keeps beside it.
pub fn remove(main: &Path) -> io::Result<()> {
    for suffix in ["-wal", "-shm", "-journal", ""] {
        let mut file = main.as_os_str().to_owned();
        file.push(suffix);
        match fs::remove_file(file) {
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
        Ok((db, (APPLICATION_ID, ..=SCHEMA_VERSION))) => Ok(db),
        Ok((_, (APPLICATION_ID, _))) => Err(OpenError::Newer(path.to_owned())),
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(OpenError::failed(path)(error))
        }
        _ => Err(OpenError::Foreign(path.to_owned())),
    }
}

/// Folds the log into the main file.
pub fn empty_log(db: &Connection) -> rusqlite::Result<()> {
    let was_kept_from_it = db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
    if was_kept_from_it {
        return Err(failure(
            ffi::SQLITE_BUSY,
            "another program is reading the database".to_owned(),
        ));
    }
    Ok(())
}

pub fn failure(code: i32, cause: String) -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(ffi::Error::new(code), Some(cause))
}
