//! A folder's contents at one moment, whether a server is running on it or not.

use std::fs::File;
use std::io::{self, Read, Take};
use std::path::Path;

use linnet_click_log::Segment;
use linnet_store_sqlite::Snapshot;

use super::state::{Layout, State};
use super::{CLICK_LOG, DataFolder, DataFolderError, Result, unusable};

const MAX_TRIES: usize = 100;

pub struct FolderSnapshot {
    pub folder: DataFolder,
    pub tables: Snapshot,
    /// Every segment of the click log that the tables may not have counted in full, oldest first.
    /// An open file can still be read after the server has deleted it.
    /// The newest ends where it did before the tables were frozen: a later click may be on a link that they lack.
    pub segments: Vec<(Segment, Take<File>)>,
}

impl DataFolder {
    pub fn snapshot(path: &Path) -> Result<FolderSnapshot> {
        let folder = Self::unlocked(path);
        match folder.state()? {
            State::Ready { backend: Layout::Current } => folder.freeze(Layout::Current),
            // It has no click log by which to match the archive to the tables, so its server must be stopped.
            State::Ready { backend: Layout::First } => Self::open(path)?.freeze(Layout::First),
            State::New => Err(DataFolderError::NotLinnets(folder.path)),
            State::Restoring => Err(DataFolderError::Restoring(folder.path)),
            State::Copying { .. } | State::Copied { .. } => {
                Err(DataFolderError::Converting(folder.path))
            }
        }
    }

    /// Tells a folder from any other, and from what is restored from its backups. It is its click log's stream.
    pub fn identity(path: &Path) -> Result<String> {
        let log = path.join(CLICK_LOG);
        let newest = segments_in(&log).map_err(unusable(&log))?.pop();
        newest.map(|segment| segment.stream.to_string()).ok_or(DataFolderError::Missing(log))
    }

    pub(super) fn unlocked(path: &Path) -> Self {
        Self { path: path.to_owned(), _lock: None }
    }

    /// The newest segment is not counted until another has been begun. So if it is the same before and
    /// after the tables are frozen, they have counted nothing beyond the segments that are open here.
    fn freeze(self, layout: Layout) -> Result<FolderSnapshot> {
        let log = self.path.join(CLICK_LOG);
        for _ in 0..MAX_TRIES {
            let segments = self.open_segments().map_err(unusable(&log))?;
            let tables = layout.snapshot(&self.path)?;
            let newest =
                segments_in(&log).map_err(unusable(&log))?.last().map(|segment| segment.number);
            if newest == segments.last().map(|(segment, _)| segment.number) {
                return Ok(FolderSnapshot { folder: self, tables, segments });
            }
        }
        Err(unusable(&log)("it changes faster than it can be opened"))
    }

    fn open_segments(&self) -> io::Result<Vec<(Segment, Take<File>)>> {
        let listed = segments_in(&self.path.join(CLICK_LOG))?;
        let mut opened = Vec::new();
        rlimit::increase_nofile_limit(listed.len() as u64 + 1024)?;
        for segment in listed {
            match File::open(&segment.path) {
                // It has just been counted in full.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                file => opened.push((segment, file?.take(u64::MAX))),
            }
        }
        if let Some((_, newest)) = opened.last_mut() {
            newest.set_limit(newest.get_ref().metadata()?.len());
        }
        Ok(opened)
    }
}

/// A folder that 0.1.0 wrote, or that has just been restored, has no click log.
fn segments_in(log: &Path) -> io::Result<Vec<Segment>> {
    if log.exists() { Segment::all_in(log) } else { Ok(Vec::new()) }
}
