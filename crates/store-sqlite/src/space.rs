//! Free space on the disk, and a small reserve of it.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use nix::sys::statvfs::statvfs;

const RESERVE: &str = "reserve";
const RESERVE_BYTES: u64 = 1 << 20;
/// Enough for a start, or for one commit.
const LOAN_BYTES: u64 = 256 << 10;

pub struct DiskSpace {
    pub available: u64,
    pub total: u64,
}

/// A file of filler, which holds room for a start and for urgent writes.
pub struct Reserve(PathBuf);

impl DiskSpace {
    pub fn at(path: &Path) -> io::Result<Self> {
        let disk = statvfs(path)?;
        // These fields are narrower on some systems.
        let bytes = |blocks| {
            u64::try_from(u128::from(blocks) * u128::from(disk.fragment_size())).unwrap_or(u64::MAX)
        };
        Ok(Self { available: bytes(disk.blocks_available()), total: bytes(disk.blocks()) })
    }

    /// With so little, some writes fail although others still fit.
    pub fn is_used_up(&self) -> bool {
        self.available < RESERVE_BYTES
    }
}

impl Reserve {
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.join(RESERVE))
    }

    /// Takes whatever room it lacks and can get, before anything else does.
    pub fn fill(&self) -> io::Result<()> {
        let mut file = self.open()?;
        let lacking = RESERVE_BYTES.saturating_sub(file.metadata()?.len());
        match file.write_all(&vec![1; lacking as usize]) {
            Err(error) if is_disk_full(&error) => Ok(()),
            filled => filled,
        }
    }

    /// Frees some of it, until the next [`Self::fill`].
    pub fn lend(&self) -> io::Result<()> {
        let file = self.open()?;
        file.set_len(file.metadata()?.len().saturating_sub(LOAN_BYTES))
    }

    fn open(&self) -> io::Result<File> {
        OpenOptions::new().create(true).append(true).open(&self.0)
    }
}

pub fn is_disk_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}
