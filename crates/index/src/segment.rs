//! A segment is a B-tree of terms that is written once. Its leaves come first, and its root last.

pub mod block;
pub mod rows;
pub mod storage;
pub mod writer;

use serde::{Deserialize, Serialize};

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
    /// Rises whenever a link is erased of which it still holds something.
    pub erasures: u32,
    /// An epoch second.
    pub made_at: i64,
}

impl Segment {
    /// About what would be left of it after a merge.
    pub fn live_bytes(&self) -> u64 {
        self.bytes * self.live_rows / self.covered_rows.max(1)
    }
}
