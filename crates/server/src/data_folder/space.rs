//! Free space on the disk, and a small reserve of it.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use nix::sys::statvfs::statvfs;

use super::DataFolder;

/// A start has to make a few small files. Deleting this one gives it the room, even on a full disk.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 1024 * 1024;

pub struct DiskSpace {
    pub available: u64,
    pub total: u64,
}

impl DiskSpace {
    pub fn at(path: &Path) -> io::Result<Self> {
        let disk = statvfs(path)?;
        // These fields are narrower on some systems.
        let bytes = |blocks| {
            u64::try_from(u128::from(blocks) * u128::from(disk.fragment_size())).unwrap_or(u64::MAX)
        };
        Ok(Self { available: bytes(disk.blocks_available()), total: bytes(disk.blocks()) })
    }

    /// With less than the reserve, some writes fail although others still fit.
    pub fn is_used_up(&self) -> bool {
        self.available < RESERVE_BYTES as u64
    }
}

impl DataFolder {
    /// Finds out by writing, since SQLite reports a full disk in several ways, most of them unclear.
    pub fn is_disk_full(path: &Path) -> bool {
        let write = || tempfile::tempfile_in(path)?.write_all(&vec![1; RESERVE_BYTES]);
        write().is_err_and(|error| {
            matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
        })
    }

    pub(super) fn use_reserve_if_needed(&self) {
        if DiskSpace::at(&self.path).is_ok_and(|space| space.is_used_up()) {
            fs::remove_file(self.path.join(RESERVE)).ok();
        }
    }

    /// Makes the reserve if it is missing, once there is room to spare.
    pub(crate) fn keep_reserve(path: &Path) -> io::Result<()> {
        let is_whole =
            path.join(RESERVE).metadata().is_ok_and(|file| file.len() == RESERVE_BYTES as u64);
        if is_whole || DiskSpace::at(path)?.available < 4 * RESERVE_BYTES as u64 {
            return Ok(());
        }
        fs::write(path.join(RESERVE), vec![1; RESERVE_BYTES])
    }
}
