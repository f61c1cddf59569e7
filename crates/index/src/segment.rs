//! A segment is a B-tree of terms that is written once, and changed only to forget erased rows. Its leaves come first, and its root last.

pub mod block;
pub mod rows;
pub mod storage;
pub mod writer;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

/// More would touch so many blocks that a merge costs no more.
const MAX_PATCHED_ROWS: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Segment {
    pub id: u64,
    pub leaves: u32,
    /// The first so many leaves say which rows it covers.
    pub cover_leaves: u32,
    pub root: u32,
    pub bytes: u64,
    pub covered_rows: u64,
    /// Those that no newer segment covers.
    pub live_rows: u64,
    /// How many rows have been erased of which it still holds something.
    pub erasures: u32,
    /// Those rows, as far as they are known and few.
    pub erased_rows: Vec<u32>,
    /// An epoch second.
    pub made_at: i64,
}

impl Segment {
    /// Whether its erased rows can be taken out of the blocks that they are in, with no merge.
    pub fn can_be_patched(&self) -> bool {
        self.erasures > 0 && self.erased_rows.len() == self.erasures as usize
    }

    pub fn note_erased(&mut self, rows: &RoaringBitmap) {
        self.erasures = self.erasures.saturating_add(rows.len() as u32);
        self.erased_rows.extend(rows.iter().take(MAX_PATCHED_ROWS - self.erased_rows.len()));
    }

    /// About what would be left of it after a merge.
    pub fn live_bytes(&self) -> u64 {
        self.bytes * self.live_rows / self.covered_rows.max(1)
    }
}
