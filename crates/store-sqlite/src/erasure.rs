//! Leaves nothing of an erased row in a file.

use nix::sys::statvfs::statvfs;
use rusqlite::{Connection, ffi};

use crate::file::{empty_log, failure};

/// `secure_delete` has zeroed the old rows, but the log still has their pages. And when SQLite
/// splits a page, it may leave a stray copy of a row there, which only a rewrite removes.
pub fn wipe_old_content(db: &Connection) -> rusqlite::Result<()> {
    db.execute("INSERT OR IGNORE INTO chores VALUES ('rewrite')", [])?;
    empty_log(db)
}

pub fn rewrite_if_marked(db: &Connection) -> rusqlite::Result<()> {
    if !db.prepare("SELECT 1 FROM chores WHERE name = 'rewrite'")?.exists([])? {
        return Ok(());
    }
    require_room(db)?;
    let rewritten = db.execute_batch("VACUUM; DELETE FROM chores WHERE name = 'rewrite';");
    // After a failure too, when the log may be as large as the file.
    rewritten.and(empty_log(db))
}

/// A rewrite makes a temporary copy, and passes it through the log. Filling the disk with them
/// would refuse new links and drop clicks.
fn require_room(db: &Connection) -> rusqlite::Result<()> {
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let needed = 2 * u128::from(db.query_row(size, [], |row| row.get::<_, u64>(0))?);
    let disk = statvfs(db.path().unwrap_or_default())
        .map_err(|error| failure(ffi::SQLITE_IOERR, error.to_string()))?;
    if u128::from(disk.blocks_available()) * u128::from(disk.fragment_size()) < needed {
        let cause = format!("that needs {} MB of free disk space", needed.div_ceil(1_000_000));
        return Err(failure(ffi::SQLITE_FULL, cause));
    }
    Ok(())
}
