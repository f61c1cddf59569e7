//! Gathers planned links into batches that the API takes.

use linnet_domain::Workspace;
use linnet_link_files::Row;

use crate::plan::Step;
use crate::{Entry, Planner};

/// Half of the API's limit, which leaves room for the row that crosses it.
const FULL_BYTES: usize = 500_000;

#[derive(Default)]
pub struct Batch {
    pub workspace: Option<Workspace>,
    pub entries: Vec<Entry>,
    /// If so, it adds to links of earlier batches, and must not be sent before those have gone in.
    pub has_repeats: bool,
    bytes: usize,
}

pub struct Batcher {
    planner: Planner,
    full_entries: usize,
    open: Batch,
}

impl Batcher {
    pub fn new(planner: Planner, full_entries: usize) -> Self {
        Self { planner, full_entries, open: Batch::default() }
    }

    /// Returns the batch before this row, if the row has to begin another.
    pub fn add(&mut self, row: Row) -> Option<Batch> {
        let workspace = self.planner.workspace_of(&row);
        let is_full = self.open.entries.len() >= self.full_entries || self.open.bytes >= FULL_BYTES;
        let closed = (is_full || workspace != self.open.workspace).then(|| self.close()).flatten();
        self.open.workspace = workspace;
        for entry in self.planner.entries(row) {
            let json = entry.request().and_then(|request| serde_json::to_vec(request).ok());
            self.open.bytes += json.map_or(0, |json| json.len());
            self.open.has_repeats |= matches!(entry.step, Step::Repeat(_, Some(_)));
            self.open.entries.push(entry);
        }
        closed
    }

    /// The rows that are in no batch yet.
    pub fn close(&mut self) -> Option<Batch> {
        Some(std::mem::take(&mut self.open)).filter(|batch| !batch.entries.is_empty())
    }
}
