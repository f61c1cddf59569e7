//! A disk that stalls, fills up or sees its process killed. It is `disk.c`, loaded into the real binary.

use std::path::PathBuf;

use tempfile::{TempDir, tempdir};
use tokio::process::Command;

use super::repository_file;

/// The folder's files are the switches.
pub struct Disk(TempDir);

impl Disk {
    pub fn new() -> Self {
        let disk = Self(tempdir().unwrap());
        let mut compiler = std::process::Command::new("cc");
        compiler
            .args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o"])
            .arg(disk.file("disk.so"));
        compiler.arg(repository_file("tests/integration/support/disk.c")).arg("-ldl");
        assert!(compiler.status().unwrap().success());
        disk
    }

    pub fn under<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("LD_PRELOAD", self.file("disk.so")).env("DISK_SWITCHES", self.0.path())
    }

    pub fn killing_at_sync<'a>(&self, number: u32, command: &'a mut Command) -> &'a mut Command {
        self.under(command).env("DISK_KILL_AT_SYNC", number.to_string())
    }

    pub fn fill(&self) {
        std::fs::write(self.file("full"), "").unwrap();
    }

    /// Writes still succeed.
    pub fn nearly_fill(&self) {
        std::fs::write(self.file("nearly-full"), "").unwrap();
    }

    /// No sync of a file with `part` in its path ends until [`Self::mend`].
    pub fn stall(&self, part: &str) {
        std::os::unix::fs::symlink(part, self.file("stalled")).unwrap();
    }

    /// The syncs that are stalled end with an error.
    pub fn fail(&self) {
        std::fs::write(self.file("failing"), "").unwrap();
    }

    pub fn is_sync_waiting(&self) -> bool {
        self.file("waiting").exists()
    }

    pub fn mend(&self) {
        for switch in ["full", "nearly-full", "stalled", "waiting", "failing"] {
            std::fs::remove_file(self.file(switch)).ok();
        }
    }

    fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
