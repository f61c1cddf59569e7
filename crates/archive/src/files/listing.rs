//! Lists the archive's files in the order of their names.

use futures_util::future::ready;
use futures_util::{StreamExt, TryStreamExt};
use jiff::civil::Date;
use object_store::ObjectMeta;
use object_store::path::Path;

use crate::files::names;
use crate::{Archive, FOLDER, Result, Storage};

/// What S3 lists in one call.
pub const MAX_LISTED: usize = 1000;

pub struct Listed {
    pub day: Date,
    pub file: ObjectMeta,
}

impl Archive {
    /// The next files whose names sort after `offset`. Fewer than [`MAX_LISTED`] are the last.
    pub(crate) async fn list_after(&self, offset: &str) -> Result<Vec<Listed>> {
        if let Storage::Folder(_) = self.storage {
            return self.walk_folders(offset).await;
        }
        let files = self.files.list_with_offset(Some(&FOLDER.into()), &offset.into());
        Ok(files
            .try_filter_map(|file| ready(Ok(Listed::new(file))))
            .take(MAX_LISTED)
            .try_collect()
            .await?)
    }

    /// In any order.
    pub(crate) async fn packs_of(&self, day: Date) -> Result<Vec<Listed>> {
        self.files_in(&names::packs_folder(day)).await
    }

    async fn walk_folders(&self, offset: &str) -> Result<Vec<Listed>> {
        let is_ahead =
            |folder: &Path| offset < folder.as_ref() || offset.starts_with(folder.as_ref());
        let mut listed = Vec::new();
        for day_folder in self.folders_in(&FOLDER.into()).await?.into_iter().filter(is_ahead) {
            let Some(day) = names::day_of(day_folder.as_ref()) else { continue };
            let mut folders = self.folders_in(&day_folder).await?;
            // It may be made while the hours are being listed.
            folders.push(names::packs_folder(day));
            folders.dedup();
            for folder in folders.into_iter().filter(is_ahead) {
                let mut files = self.files_in(&folder).await?;
                files.retain(|each| offset < each.name().as_ref());
                files.sort_by(|one, other| one.name().cmp(other.name()));
                listed.extend(files.into_iter().take(MAX_LISTED - listed.len()));
                if listed.len() == MAX_LISTED {
                    return Ok(listed);
                }
            }
        }
        Ok(listed)
    }

    async fn folders_in(&self, parent: &Path) -> Result<Vec<Path>> {
        let mut folders = self.files.list_with_delimiter(Some(parent)).await?.common_prefixes;
        folders.sort();
        Ok(folders)
    }

    async fn files_in(&self, folder: &Path) -> Result<Vec<Listed>> {
        let files = self.files.list_with_delimiter(Some(folder)).await?.objects;
        Ok(files.into_iter().filter_map(Listed::new).collect())
    }
}

impl Listed {
    /// `None` for a file that is not the archive's.
    fn new(file: ObjectMeta) -> Option<Self> {
        let name = file.location.as_ref();
        let day = names::day_of(name).filter(|_| name.ends_with(names::SUFFIX))?;
        Some(Self { day, file })
    }

    pub fn name(&self) -> &Path {
        &self.file.location
    }

    pub fn is_pack(&self) -> bool {
        names::is_pack(self.name())
    }
}

/// How many of the files fit in so many bytes. It is at least one.
pub fn fitting(sizes: impl Iterator<Item = u64>, bytes: u64) -> usize {
    let totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    totals.take_while(|&total| total <= bytes).count().max(1)
}
