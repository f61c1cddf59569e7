//! A start on a full disk.

use std::io::Write;
use std::path::Path;

use linnet_store_sqlite::{DiskSpace, Reserve, is_disk_full};

use super::DataFolder;

const TRIAL_BYTES: usize = 1 << 20;

impl DataFolder {
    /// Finds out by writing, since SQLite reports a full disk in several ways, most of them unclear.
    pub fn is_disk_full(path: &Path) -> bool {
        let write = || tempfile::tempfile_in(path)?.write_all(&vec![1; TRIAL_BYTES]);
        write().is_err_and(|error| is_disk_full(&error))
    }

    /// A start has to make a few small files. Their room goes back to the reserve when the server stops.
    pub(super) fn use_reserve_if_needed(&self) {
        if DiskSpace::at(&self.path).is_ok_and(|space| space.is_used_up()) {
            Reserve::in_folder(&self.path).lend().ok();
        }
    }
}
