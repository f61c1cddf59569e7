//! Makes a folder ready for a backup's contents. Until they are all there, no server starts on it.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use linnet_domain::Secret;

use super::conversion::unless_absent;
use super::state::{Layout, State};
use super::{DataFolder, DataFolderError, LOCK, ROOT_KEY_HASH, Result, unusable};
use linnet_store_sqlite::Sqlite;

/// A disk that has just been formatted has the first. A restore that was cut off at once leaves the others.
const IN_AN_EMPTY_FOLDER: [&str; 3] = ["lost+found", LOCK, "folder.json.new"];

impl DataFolder {
    /// Takes a new or empty folder, or one that holds nothing but an unfinished restore.
    pub fn begin_restore(path: &Path) -> Result<(Self, Sqlite)> {
        let is_empty = match fs::read_dir(path) {
            Ok(mut entries) => entries.all(|entry| {
                entry.is_ok_and(|entry| {
                    IN_AN_EMPTY_FOLDER.iter().any(|name| entry.file_name() == *name)
                })
            }),
            Err(error) => unless_absent(Err(error)).map(|()| true).map_err(unusable(path))?,
        };
        // Opening a folder changes it, so one that is refused is only looked at.
        if !is_empty
            && !matches!(Self::unlocked(path).state(), Ok(State::Restoring | State::New) if Self::exists(path))
        {
            return Err(DataFolderError::NotEmpty(path.to_owned()));
        }
        let folder = Self::open(path)?;
        if !matches!(folder.state()?, State::New | State::Restoring) {
            return Err(DataFolderError::NotEmpty(path.to_owned()));
        }
        folder.save_state(&State::Restoring)?;
        folder.remove_files_of(Layout::Current)?;
        for name in [linnet_archive::ROLL, linnet_archive::FOLDER] {
            unless_absent(fs::remove_dir_all(folder.path.join(name))).map_err(unusable(path))?;
        }
        unless_absent(fs::remove_file(folder.path.join(ROOT_KEY_HASH))).map_err(unusable(path))?;
        let database = Sqlite::create(&folder.path)?;
        Ok((folder, database))
    }

    pub async fn finish_restore(
        &self,
        database: &Sqlite,
        hashing_secret: &Secret,
        backed_up_at: Timestamp,
    ) -> Result<()> {
        self.trust_time(backed_up_at)?;
        self.save_hashing_secret(hashing_secret)?;
        database.close().await.map_err(unusable(&self.path))?;
        // With it goes the log of every restored link, which the first start would index twice.
        self.remove_index()?;
        self.save_state(&State::Ready { backend: Layout::Current })
    }
}
