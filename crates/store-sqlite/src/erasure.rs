//! Leaves nothing of an erased row in a file.
//!
//! `secure_delete` zeroes the row itself. But when SQLite moves rows between pages, it can leave stray copies in
//! the unused middle of a page. A rewrite of the whole file would remove them too, at a thousand times the cost.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rusqlite::{Connection, Result};

/// Other writes wait while so much is read.
const BYTES_A_STEP: u64 = 2 << 20;
/// The first byte of a page that holds a table's rows, in <https://sqlite.org/fileformat2.html#b_tree_pages>.
/// In a file below 890 GB, no other kind of page begins with it.
const TABLE_LEAF: u8 = 0x0D;
const HEADER_BYTES: usize = 8;

/// The mark outlasts a stop. Its name is the one that 0.2.0 left.
pub fn mark(db: &Connection) -> Result<()> {
    db.execute("INSERT OR IGNORE INTO chores VALUES ('rewrite')", []).map(drop)
}

pub fn is_marked(db: &Connection) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM chores WHERE name = 'rewrite'")?.exists([])
}

pub fn unmark(db: &Connection) -> Result<()> {
    db.execute("DELETE FROM chores WHERE name = 'rewrite'", []).map(drop)
}

/// Zeroes the unused room of some pages, and returns the offset to go on from. SQLite never reads those bytes, so
/// neither readers nor a crash can be affected. But the log must be empty, and nothing may write meanwhile.
pub fn scrub(file: &File, page_bytes: usize, start: u64) -> io::Result<Option<u64>> {
    let length = file.metadata()?.len();
    let mut pages = vec![0; length.saturating_sub(start).min(BYTES_A_STEP) as usize];
    file.read_exact_at(&mut pages, start)?;
    let zeroes = vec![0; page_bytes];
    for (offset, page) in (start..).step_by(page_bytes).zip(pages.chunks_exact(page_bytes)) {
        if let Some(unused) = unused_room(page)
            && page[unused.clone()] != zeroes[unused.clone()]
        {
            file.write_all_at(&zeroes[unused.clone()], offset + unused.start as u64)?;
        }
    }
    let next = Some(start + BYTES_A_STEP).filter(|&next| next < length);
    next.map_or_else(|| file.sync_data().map(|()| None), |next| Ok(Some(next)))
}

/// From the end of the list of rows' offsets to the first row. `None` also if the page contradicts itself.
fn unused_room(page: &[u8]) -> Option<Range<usize>> {
    let number = |bytes: &[u8]| usize::from(u16::from_be_bytes([bytes[0], bytes[1]]));
    let unused = HEADER_BYTES + 2 * number(&page[3..])..number(&page[5..]);
    page.get(unused.clone()).filter(|_| page[0] == TABLE_LEAF)?;
    let mut offsets = page[HEADER_BYTES..unused.start].chunks_exact(2).map(number);
    offsets.all(|offset| offset >= unused.end).then_some(unused)
}
