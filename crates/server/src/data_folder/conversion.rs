//! Opens the folder's database in the backend that is wanted, converting it if need be.
//!
//! Each step can be repeated, and the state is saved after it. So the process may be killed anywhere.
//! The copy is made in a folder of its own, where no release can take a part of it for the whole.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io};

use linnet_store::{Copier, CopyError, CopyProgress};

use super::state::State;
use super::{BackendKind, DataFolder, DataFolderError, Database, sync_folder, unusable};

const COPY_FOLDER: &str = "unfinished-copy";
const REPORT_EVERY: Duration = Duration::from_secs(5);

impl DataFolder {
    pub async fn open_database(&self, wanted: BackendKind) -> Result<Database, DataFolderError> {
        let mut state = self.state()?;
        loop {
            state = match state {
                State::New => {
                    self.close(Database::create(wanted, &self.path).await?).await?;
                    State::Ready { backend: wanted }
                }
                State::Restoring => return Err(DataFolderError::Restoring(self.path.clone())),
                State::Ready { backend } => {
                    let database = Database::open(backend, &self.path).await?;
                    self.refuse_files_beside(backend)?;
                    if backend == wanted {
                        self.keep_first_release_out();
                        return Ok(database);
                    }
                    self.close(database).await?;
                    State::Copying { backend, progress: CopyProgress::START }
                }
                State::Copying { backend, .. } if backend == wanted => {
                    self.remove_copy_folder()?;
                    State::Ready { backend }
                }
                State::Copying { backend, progress } => self.convert(backend, progress).await?,
                State::Copied { backend } => {
                    self.move_copy_in(backend)?;
                    self.close(Database::open(backend, &self.path).await?).await?;
                    self.remove_files_of(backend.other())?;
                    self.remove_copy_folder()?;
                    State::Ready { backend }
                }
            };
            self.save_state(&state)?;
        }
    }

    /// Returns the next state.
    async fn convert(
        &self,
        from: BackendKind,
        progress: CopyProgress,
    ) -> Result<State, DataFolderError> {
        tracing::info!(
            "converting the data folder; it is safe to stop, and the next start goes on"
        );
        let is_resumed = progress != CopyProgress::START;
        if !is_resumed {
            self.remove_copy_folder()?;
        }
        let copy_folder = self.path.join(COPY_FOLDER);
        fs::create_dir_all(&copy_folder).map_err(unusable(&copy_folder))?;
        let original = Database::open(from, &self.path).await?;
        let copy = Database::create(from.other(), &copy_folder).await?;
        let checked = {
            let copier = Copier { from: &*original.backend(), to: &*copy.backend() };
            self.copy(&copier, from, progress).await?;
            copier.check().await
        };
        self.close(original).await?;
        self.close(copy).await?;
        sync_folder(&copy_folder).map_err(unusable(&copy_folder))?;
        match checked {
            Ok(items) => {
                tracing::info!(items, "the copy is checked, and takes the old database's place");
                Ok(State::Copied { backend: from.other() })
            }
            // An older Linnet may have changed the original between the two starts.
            Err(CopyError::Differs(..) | CopyError::Surplus(_)) if is_resumed => {
                Ok(State::Copying { backend: from, progress: CopyProgress::START })
            }
            Err(error) => Err(DataFolderError::Conversion(self.path.clone(), error)),
        }
    }

    async fn copy(
        &self,
        copier: &Copier<'_>,
        from: BackendKind,
        mut progress: CopyProgress,
    ) -> Result<(), DataFolderError> {
        let failed =
            |error| DataFolderError::Conversion(self.path.clone(), CopyError::Store(error));
        let mut reported = Instant::now();
        while let Some(next) = copier.step(progress).await.map_err(failed)? {
            self.save_state(&State::Copying { backend: from, progress: next.clone() })?;
            if reported.elapsed() > REPORT_EVERY {
                tracing::info!(items = next.items, "copied so far");
                reported = Instant::now();
            }
            progress = next;
        }
        Ok(())
    }

    /// Without its own database, 0.1.0 would make an empty one and answer 404 for every link. A folder
    /// of that name makes it stop instead. This does nothing if the database is there, or the disk is full.
    fn keep_first_release_out(&self) {
        for file in BackendKind::Engines.files(&self.path) {
            fs::create_dir(file).ok();
        }
    }

    fn move_copy_in(&self, backend: BackendKind) -> Result<(), DataFolderError> {
        let copies = backend.files(&self.path.join(COPY_FOLDER));
        for (copy, place) in copies.into_iter().zip(backend.files(&self.path)) {
            match (copy.exists(), place.is_file()) {
                // An earlier start has moved it.
                (false, _) => {}
                (true, true) => {
                    return Err(DataFolderError::TwoDatabases { current: copy, stray: place });
                }
                (true, false) => {
                    // A log that was left behind would be read as part of the copy.
                    remove_database_file(&place)?;
                    fs::rename(copy, &place).map_err(unusable(&place))?;
                }
            }
        }
        sync_folder(&self.path).map_err(unusable(&self.path))
    }

    /// Files that the state does not account for may be someone's only copy, so none is overwritten.
    fn refuse_files_beside(&self, backend: BackendKind) -> Result<(), DataFolderError> {
        match backend.other().files(&self.path).into_iter().find(|file| file.is_file()) {
            Some(stray) => {
                let current = backend.files(&self.path).remove(0);
                Err(DataFolderError::TwoDatabases { current, stray })
            }
            None => Ok(()),
        }
    }

    pub(super) fn remove_files_of(&self, backend: BackendKind) -> Result<(), DataFolderError> {
        backend.files(&self.path).iter().try_for_each(|file| remove_database_file(file))
    }

    fn remove_copy_folder(&self) -> Result<(), DataFolderError> {
        let folder = self.path.join(COPY_FOLDER);
        unless_absent(fs::remove_dir_all(&folder)).map_err(unusable(&folder))
    }

    async fn close(&self, database: Database) -> Result<(), DataFolderError> {
        database.close().await.map_err(unusable(&self.path))
    }
}

/// With the files that SQLite keeps beside it, or the empty folder that stands in its place.
fn remove_database_file(main: &Path) -> Result<(), DataFolderError> {
    if main.is_dir() {
        fs::remove_dir(main).map_err(unusable(main))?;
    }
    for suffix in ["-wal", "-shm", "-journal", ""] {
        let mut file = main.as_os_str().to_owned();
        file.push(suffix);
        unless_absent(fs::remove_file(file)).map_err(unusable(main))?;
    }
    Ok(())
}

pub(super) fn unless_absent(removed: io::Result<()>) -> io::Result<()> {
    removed
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
