//! Lists the archive's files in order, as many at a time as one request can deal with.

use std::ops::RangeBounds;

use jiff::civil::Date;
use linnet_domain::Cursor;
use object_store::path::Path;
use object_store::{ObjectStoreExt, UpdateVersion};

use crate::{Archive, ArchiveError, Position, file};

/// A stretch ends at whichever it reaches first. On S3, each should take a few seconds.
const MAX_LISTINGS: usize = 100;
const MAX_FILES: usize = 1000;
const MAX_BYTES: u64 = 8 * 1024 * 1024;

#[derive(Default)]
pub struct Stretch {
    pub files: Vec<Path>,
    /// The file that comes after these, if any does.
    pub next: Option<Path>,
}

pub struct Fetched {
    pub bytes: Vec<u8>,
    pub version: UpdateVersion,
}

impl Archive {
    /// The files of these days, from the position's own on.
    pub(crate) async fn stretch(
        &self,
        days: &(impl RangeBounds<Date> + Sync),
        from: &Position,
    ) -> Result<Stretch, ArchiveError> {
        let is_ahead = |folder: &Path| {
            from.file.as_str() <= folder.as_ref() || from.file.starts_with(folder.as_ref())
        };
        let (mut stretch, mut listings, mut bytes) = (Stretch::default(), 0, 0);
        for (day, day_folder) in self.days().await? {
            if !days.contains(&day) || !is_ahead(&day_folder) {
                continue;
            }
            listings += 1;
            for hour_folder in self.folders_in(&day_folder).await?.into_iter().filter(is_ahead) {
                listings += 1;
                let mut files = self.files.list_with_delimiter(Some(&hour_folder)).await?.objects;
                files.retain(|each| file::is_data(&each.location) && is_ahead(&each.location));
                files.sort_by(|a, b| a.location.cmp(&b.location));
                for each in files {
                    let is_full = listings > MAX_LISTINGS
                        || stretch.files.len() >= MAX_FILES
                        || bytes >= MAX_BYTES;
                    if is_full && !stretch.files.is_empty() {
                        stretch.next = Some(each.location);
                        return Ok(stretch);
                    }
                    bytes += each.size;
                    stretch.files.push(each.location);
                }
            }
        }
        Ok(stretch)
    }

    pub(crate) async fn days(&self) -> Result<Vec<(Date, Path)>, ArchiveError> {
        let folders = self.folders_in(&file::FOLDER.into()).await?;
        Ok(folders
            .into_iter()
            .filter_map(|folder| Some((file::day_of_folder(&folder)?, folder)))
            .collect())
    }

    /// `None` if the file has expired since it was listed.
    pub(crate) async fn fetch(&self, file: &Path) -> Result<Option<Fetched>, ArchiveError> {
        let found = match self.files.get(file).await {
            Err(object_store::Error::NotFound { .. }) => return Ok(None),
            other => other?,
        };
        let version = UpdateVersion { e_tag: found.meta.e_tag.clone(), version: None };
        Ok(Some(Fetched { bytes: found.bytes().await?.into(), version }))
    }

    async fn folders_in(&self, parent: &Path) -> Result<Vec<Path>, ArchiveError> {
        let mut folders = self.files.list_with_delimiter(Some(parent)).await?.common_prefixes;
        folders.sort();
        Ok(folders)
    }
}

impl Stretch {
    /// Where to go on once all its files are done. `None` at the archive's end.
    pub fn after(&self, mut position: Position) -> Option<Cursor> {
        position.move_to(self.next.as_ref()?);
        Some(position.into())
    }
}
