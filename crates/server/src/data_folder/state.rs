//! Which of a folder's databases is the true one, at every moment of a conversion.

use std::path::Path;

use linnet_store::CopyProgress;
use serde::{Deserialize, Serialize};

use super::{BackendKind, CLICK_LOG, DataFolder, DataFolderError, HASHING_SECRET, ROOT_KEY_HASH};

pub const FILE: &str = "folder.json";
/// Of the folder as a whole. 0.1.0 wrote the first, which has no such file.
const FORMAT: u32 = 2;

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum State {
    /// The first start has not made the database yet.
    New,
    Ready {
        backend: BackendKind,
    },
    /// A backup is being put into it.
    Restoring,
    /// A copy for the other backend is unfinished, or has not been checked.
    Copying {
        backend: BackendKind,
        progress: CopyProgress,
    },
    /// This backend's copy is checked, and is to take the place of the other's files.
    Copied {
        backend: BackendKind,
    },
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    state: T,
}

impl State {
    /// A folder with any trace of use is never new, so that a lost database is noticed.
    pub fn going_by_files(folder: &Path) -> Self {
        let has_any = |names: &[&str]| names.iter().any(|name| folder.join(name).exists());
        let has_files_of = |kind: BackendKind| kind.files(folder).iter().any(|file| file.is_file());
        if has_files_of(BackendKind::Engines) {
            Self::Ready { backend: BackendKind::Engines }
        } else if has_files_of(BackendKind::Sqlite) || has_any(&[CLICK_LOG]) {
            Self::Ready { backend: BackendKind::Sqlite }
        } else if has_any(&[HASHING_SECRET, ROOT_KEY_HASH, linnet_archive::FOLDER]) {
            Self::Ready { backend: BackendKind::Engines }
        } else {
            Self::New
        }
    }
}

impl DataFolder {
    pub(super) fn state(&self) -> Result<State, DataFolderError> {
        let Some(text) = self.read(FILE)? else { return Ok(State::going_by_files(&self.path)) };
        let damaged = |_| DataFolderError::Damaged(self.path.join(FILE));
        match serde_json::from_str::<Versioned<()>>(&text).map_err(damaged)?.format {
            ..=FORMAT => serde_json::from_str(&text).map_err(damaged),
            _ => Err(DataFolderError::Newer(self.path.clone())),
        }
    }

    pub(super) fn save_state(&self, state: &State) -> Result<(), DataFolderError> {
        self.write(FILE, &serde_json::json!(Versioned { format: FORMAT, state }).to_string())
    }
}
