//! In a folder, each file has an empty twin under `click-roll`. So it shows if anything but Linnet deletes one.
//!
//! A twin is made after its file and removed before it, so a crash never leaves a twin alone.

use std::pin::pin;

use futures_util::TryStreamExt;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};

use crate::{Archive, FOLDER, Result, Storage, delete_all};

pub const ROLL: &str = "click-roll";
/// So that nothing takes a twin for a file of clicks.
const ENDING: &str = ".seen";

impl Archive {
    /// The files that have been lost.
    pub async fn missing_files(&self) -> Result<Vec<String>> {
        let Storage::Folder { path, roll, .. } = &self.storage else { return Ok(Vec::new()) };
        let twins: Vec<_> = roll.list(Some(&ROLL.into())).try_collect().await?;
        let lost = twins.iter().filter_map(|twin| {
            let name = twin.location.as_ref().strip_suffix(ENDING)?.replacen(ROLL, FOLDER, 1);
            // A running server may have deleted both since the listing.
            let exists = |name: &str| path.join(name).exists();
            (!exists(&name) && exists(twin.location.as_ref())).then_some(name)
        });
        let mut lost: Vec<_> = lost.collect();
        lost.sort();
        Ok(lost)
    }

    /// Gives a twin to each file that lacks one, as those of earlier releases do.
    pub async fn complete_roll(&self) -> Result<()> {
        let Storage::Folder { path, .. } = &self.storage else { return Ok(()) };
        let _turn = self.take_turn().await;
        let mut files = pin!(self.list_while(FOLDER.to_owned(), |_| true));
        while let Some(file) = files.try_next().await? {
            if !path.join(twin_of(&file.name).as_ref()).exists() {
                self.enrol(&file.name).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn put(&self, name: &Path, contents: Vec<u8>) -> Result<()> {
        self.files.put(name, contents.into()).await?;
        self.enrol(name).await
    }

    pub(crate) async fn delete(&self, names: Vec<Path>) -> Result<()> {
        if let Storage::Folder { roll, .. } = &self.storage {
            delete_all(roll, names.iter().map(twin_of).collect()).await?;
        }
        Ok(delete_all(&*self.files, names).await?)
    }

    async fn enrol(&self, name: &Path) -> Result<()> {
        if let Storage::Folder { roll, .. } = &self.storage {
            roll.put(&twin_of(name), Vec::new().into()).await?;
        }
        Ok(())
    }
}

fn twin_of(name: &Path) -> Path {
    (name.as_ref().replacen(FOLDER, ROLL, 1) + ENDING).into()
}
