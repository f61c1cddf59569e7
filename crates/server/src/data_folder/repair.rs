//! Makes a folder's databases sound again, from all that can be read of them.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use linnet_store::backend::Table;
use linnet_store_sqlite::{Sqlite, remove_database, salvage};

use super::state::{Layout, State};
use super::{DataFolder, DataFolderError, Result, unusable};

pub struct Salvaged {
    pub folder: DataFolder,
    pub database: Sqlite,
    /// It has the files as they were.
    pub aside: PathBuf,
    /// Those from which items may have been lost without a trace.
    pub incomplete: Vec<Table>,
}

impl DataFolder {
    pub fn salvage(path: &Path) -> Result<Salvaged> {
        if !Self::exists(path) {
            return Err(DataFolderError::NotLinnets(path.to_owned()));
        }
        // The files themselves say what it said.
        if let Err(DataFolderError::Damaged(state)) = Self::unlocked(path).state() {
            fs::remove_file(&state).map_err(unusable(&state))?;
        }
        let folder = Self::open(path)?;
        if folder.state()? != (State::Ready { backend: Layout::Current }) {
            return Err(DataFolderError::Converting(folder.path));
        }
        folder.save_state(&State::Ready { backend: Layout::Current })?;
        let aside =
            folder.path.join(format!("before-repair-{}", Timestamp::now().as_millisecond()));
        fs::create_dir(&aside).map_err(unusable(&aside))?;
        folder.remove_index()?;
        let mut incomplete = Vec::new();
        for table in Table::PRIMARY {
            incomplete.extend((!salvage(&folder.path, table, &aside)?).then_some(table));
        }
        Ok(Salvaged { database: Sqlite::open(&folder.path)?, folder, aside, incomplete })
    }

    /// The next start builds it anew.
    pub fn remove_index(&self) -> Result<()> {
        let index = Sqlite::index_file(&self.path);
        remove_database(&index).map_err(unusable(&index))
    }
}
