//! Opens the folder's database, after converting it if it is in the form of 0.1.0.
//!
//! A folder that has been used is never mistaken for a new one, and the old database stays until its copy
//! has been checked item by item. Each step can be repeated, so the process may be killed anywhere. The
//! copy is made in a folder of its own, where no release can take a part of it for the whole.

use std::path::Path;
use std::{fs, io};

use linnet_store::backend::{Condition, Read, Table};
use linnet_store::{Backend, StoreError, put_all};
use linnet_store_sqlite::{FIRST_FORMAT_FILE, Snapshot, Sqlite};

use super::state::{Layout, State};
use super::{DataFolder, DataFolderError, Result, sync_folder, unusable};

const COPY_FOLDER: &str = "unfinished-copy";

impl DataFolder {
    pub async fn open_database(&self) -> Result<Sqlite> {
        let mut state = self.state()?;
        loop {
            state = match state {
                State::New => {
                    Sqlite::create(&self.path)?.close().await.map_err(unusable(&self.path))?;
                    State::Ready { backend: Layout::Current }
                }
                State::Restoring => return Err(DataFolderError::Restoring(self.path.clone())),
                State::Ready { backend: Layout::Current } => {
                    let database = Sqlite::open(&self.path)?;
                    self.refuse_files_beside(Layout::Current)?;
                    // Without its own database, 0.1.0 would make an empty one and answer 404 for every
                    // link. A folder of that name makes it stop instead.
                    fs::create_dir(self.path.join(FIRST_FORMAT_FILE)).ok();
                    return Ok(database);
                }
                State::Ready { backend: Layout::First } => {
                    self.convert().await?;
                    State::Copied { backend: Layout::Current }
                }
                State::Copying { backend } => {
                    self.remove_copy_folder()?;
                    State::Ready { backend }
                }
                State::Copied { backend } => {
                    self.move_copy_in(backend)?;
                    // The original goes only if the copy is really there.
                    backend.snapshot(&self.path)?;
                    self.remove_files_of(backend.other())?;
                    self.remove_copy_folder()?;
                    State::Ready { backend }
                }
            };
            self.save_state(&state)?;
        }
    }

    async fn convert(&self) -> Result<()> {
        let original = Snapshot::of_first_format(&self.path)?;
        self.refuse_files_beside(Layout::First)?;
        tracing::info!(
            "converting the data folder; if this is stopped, the next start begins again"
        );
        self.remove_copy_folder()?;
        let folder = self.path.join(COPY_FOLDER);
        fs::create_dir(&folder).map_err(unusable(&folder))?;
        let copy = Sqlite::create(&folder)?;
        let items = copy_items(original, &copy).await.and(copy.close().await);
        items.map_err(|error| DataFolderError::Conversion(self.path.clone(), error))?;
        tracing::info!("the copy is checked, and takes the old database's place");
        sync_folder(&folder).map_err(unusable(&folder))
    }

    fn move_copy_in(&self, layout: Layout) -> Result<()> {
        let copies = layout.files(&self.path.join(COPY_FOLDER));
        for (copy, place) in copies.into_iter().zip(layout.files(&self.path)) {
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
    fn refuse_files_beside(&self, layout: Layout) -> Result<()> {
        match layout.other().files(&self.path).into_iter().find(|file| file.is_file()) {
            Some(stray) => {
                let current = layout.files(&self.path).remove(0);
                Err(DataFolderError::TwoDatabases { current, stray })
            }
            None => Ok(()),
        }
    }

    pub(super) fn remove_files_of(&self, layout: Layout) -> Result<()> {
        layout.files(&self.path).iter().try_for_each(|file| remove_database_file(file))
    }

    fn remove_copy_folder(&self) -> Result<()> {
        let folder = self.path.join(COPY_FOLDER);
        unless_absent(fs::remove_dir_all(&folder)).map_err(unusable(&folder))
    }
}

async fn copy_items(original: Snapshot, copy: &Sqlite) -> Result<(), StoreError> {
    for table in Table::PRIMARY {
        let mut next = Some(None);
        while let Some(after) = next {
            let (items, last) = original.items(table, after)?;
            put_all(copy, table, items.clone(), || Condition::Always).await?;
            for item in items {
                if copy.get(table, item.key.clone(), Read::Consistent).await?.as_ref()
                    != Some(&item)
                {
                    return Err(StoreError::malformed(format!("the copy differs at {}", item.key)));
                }
            }
            next = last.map(Some);
        }
    }
    Ok(())
}

/// With the files that SQLite keeps beside it, or the empty folder that stands in its place.
fn remove_database_file(main: &Path) -> Result<()> {
    if main.is_dir() {
        fs::remove_dir(main).map_err(unusable(main))?;
    }
    linnet_store_sqlite::remove_database(main).map_err(unusable(main))
}

pub(super) fn unless_absent(removed: io::Result<()>) -> io::Result<()> {
    removed
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
