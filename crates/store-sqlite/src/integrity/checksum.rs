//! Ties a row's content to its key, so that a changed bit in either is noticed.

use rusqlite::functions::FunctionFlags;
use rusqlite::{Connection, Result};

/// It is signed, since SQLite then stores it in four bytes.
pub fn of(partition: &[u8], sort: &[u8], format: u32, attributes: &[u8]) -> i32 {
    let mut sum = crc32fast::Hasher::new_with_initial(format);
    for part in [partition, &[0], sort, &[0], attributes] {
        sum.update(part);
    }
    sum.finalize().cast_signed()
}

/// For a file of 0.2.0, whose rows have none.
pub fn add_to_all_rows(db: &Connection) -> Result<()> {
    db.create_scalar_function("checksum_of", 4, FunctionFlags::SQLITE_UTF8, |row| {
        let bytes = |column| row.get_raw(column).as_bytes().unwrap_or_default();
        Ok(of(bytes(0), bytes(1), row.get(2).unwrap_or_default(), bytes(3)))
    })?;
    db.execute_batch(
        "ALTER TABLE items ADD COLUMN checksum INTEGER;
         UPDATE items SET checksum = checksum_of(pk, sk, format, attributes);",
    )
}
