//! Which of a folder's databases is the true one, at every moment of a conversion.

use std::path::{Path, PathBuf};

use linnet_store_sqlite::{FIRST_FORMAT_FILE, OpenError, Snapshot, Sqlite};
use serde::{Deserialize, Serialize};

use super::{CLICK_LOG, DataFolder, DataFolderError, HASHING_SECRET, ROOT_KEY_HASH, Result};

pub const FILE: &str = "folder.json";
/// Of the folder as a whole. 0.1.0 wrote the first, which has no such file.
const FORMAT: u32 = 2;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    /// The first start has not made the database yet.
    New,
    Ready {
        backend: Layout,
    },
    /// A backup is being put into it.
    Restoring,
    /// 0.2.0 was stopped while it copied this one into the other layout.
    Copying {
        backend: Layout,
    },
    /// This one's copy is checked, and is to take the place of the other's files.
    Copied {
        backend: Layout,
    },
}

/// How the tables lie in files.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Layout {
    #[serde(rename = "sqlite")]
    Current,
    /// That of 0.1.0, which 0.2.0 could convert back to.
    #[serde(rename = "engines")]
    First,
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    state: T,
}

impl Layout {
    pub fn other(self) -> Self {
        if self == Self::Current { Self::First } else { Self::Current }
    }

    /// The main ones. While one is open, SQLite keeps two more beside it.
    pub fn files(self, folder: &Path) -> Vec<PathBuf> {
        match self {
            Self::Current => Sqlite::files(folder).collect(),
            Self::First => vec![folder.join(FIRST_FORMAT_FILE)],
        }
    }

    pub fn snapshot(self, folder: &Path) -> Result<Snapshot, OpenError> {
        match self {
            Self::Current => Snapshot::take(folder),
            Self::First => Snapshot::of_first_format(folder),
        }
    }
}

impl State {
    /// A folder with any trace of use is never new, so that a lost database is noticed.
    pub fn inferred_from_files(folder: &Path) -> Self {
        let has_any = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
        let has_files_of = |layout: Layout| layout.files(folder).iter().any(|file| file.is_file());
        if has_files_of(Layout::First) {
            Self::Ready { backend: Layout::First }
        } else if has_files_of(Layout::Current) || has_any(&[CLICK_LOG]) {
            Self::Ready { backend: Layout::Current }
        } else if has_any(&[HASHING_SECRET, ROOT_KEY_HASH, linnet_archive::FOLDER]) {
            Self::Ready { backend: Layout::First }
        } else {
            Self::New
        }
    }
}

impl DataFolder {
    pub(super) fn state(&self) -> Result<State> {
        let Some(text) = self.read(FILE)? else {
            return Ok(State::inferred_from_files(&self.path));
        };
        let damaged = |_| DataFolderError::Damaged(self.path.join(FILE));
        match serde_json::from_str::<Versioned<()>>(&text).map_err(damaged)?.format {
            ..=FORMAT => serde_json::from_str(&text).map_err(damaged),
            _ => Err(DataFolderError::Newer(self.path.clone())),
        }
    }

    pub(super) fn save_state(&self, state: &State) -> Result<()> {
        self.write(FILE, &serde_json::json!(Versioned { format: FORMAT, state }).to_string())
    }
}
