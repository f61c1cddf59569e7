//! Lists the archive's files in the order of their names.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use futures_util::future::ready;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::civil::Date;
use object_store::ObjectMeta;
use object_store::path::Path;
use walkdir::{DirEntry, WalkDir};

use crate::files::names;
use crate::files::versions::Version;
use crate::{Archive, FOLDER, Result, Storage, blocking};

/// What S3 lists in one call.
pub const MAX_LISTED: usize = 1000;

#[derive(Clone)]
pub struct Listed {
    pub day: Date,
    pub name: Path,
    pub size: u64,
    /// In epoch seconds.
    pub written_at: i64,
    pub version: Version,
}

impl Archive {
    /// The next files whose names sort after `offset`. Fewer than [`MAX_LISTED`] are the last. If files are merged
    /// meanwhile, some that are gone may be among them, but no row is in none.
    pub(crate) async fn list_after(&self, offset: &str) -> Result<Vec<Listed>> {
        if let Storage::Folder { path, .. } = &self.storage {
            let (path, offset) = (path.clone(), offset.to_owned());
            return blocking(FOLDER, move || list_folder(path, &offset)).await;
        }
        let files = self.files.list_with_offset(Some(&FOLDER.into()), &offset.into());
        let listed =
            files.try_filter_map(|ObjectMeta { location, size, last_modified, e_tag, .. }| {
                ready(Ok(Listed::new(location, size, last_modified.timestamp(), e_tag)))
            });
        Ok(listed.take(MAX_LISTED).try_collect().await?)
    }

    /// The files after `offset`, up to the first that is not wanted.
    pub(crate) fn list_while<'a>(
        &'a self,
        offset: String,
        is_wanted: impl Fn(&Listed) -> bool + Send + 'a,
    ) -> impl Stream<Item = Result<Listed>> + Send + 'a {
        let pages = stream::try_unfold(Some(offset), move |offset| async move {
            let Some(offset) = offset else { return Result::<_>::Ok(None) };
            let page = self.list_after(&offset).await?;
            let next = page.get(MAX_LISTED - 1).map(|last| last.name.to_string());
            Ok(Some((stream::iter(page).map(Result::<_>::Ok), next)))
        });
        pages.try_flatten().try_take_while(move |each| ready(Ok(is_wanted(each))))
    }
}

impl Listed {
    /// `None` for a file that is not the archive's.
    fn new(name: Path, size: u64, written_at: i64, version: Version) -> Option<Self> {
        let day = names::day_of(names::stem(name.as_ref())?)?;
        Some(Self { day, name, size, written_at, version })
    }

    pub fn is_pack(&self) -> bool {
        names::is_pack(&self.name)
    }
}

/// A folder is read in no order, so one walk can miss both a pack and the files that it has just replaced.
fn list_folder(root: PathBuf, offset: &str) -> io::Result<Vec<Listed>> {
    let mut both = BTreeMap::new();
    for each in walk(&root, offset).chain(walk(&root, offset)) {
        let each = each?;
        both.insert(each.name.clone(), each);
    }
    Ok(both.into_values().take(MAX_LISTED).collect())
}

fn walk(root: &std::path::Path, offset: &str) -> impl Iterator<Item = io::Result<Listed>> {
    let name_of = move |entry: &DirEntry| {
        let name = entry.path().strip_prefix(root).ok()?.to_str()?;
        Some(name.replace(std::path::MAIN_SEPARATOR, "/"))
    };
    let is_ahead = move |entry: &DirEntry| {
        name_of(entry).is_some_and(|name| {
            offset < name.as_str() || (entry.file_type().is_dir() && offset.starts_with(&name))
        })
    };
    let listed = move |entry: DirEntry| {
        let file = entry.metadata()?;
        let written_at =
            Timestamp::try_from(file.modified()?).map_err(io::Error::other)?.as_second();
        let name = name_of(&entry).and_then(|name| Path::parse(name).ok());
        io::Result::Ok(name.and_then(|name| Listed::new(name, file.len(), written_at, None)))
    };
    let entries = WalkDir::new(root.join(FOLDER)).follow_links(true).sort_by_file_name();
    let found = entries.into_iter().filter_entry(is_ahead).filter_map(move |entry| {
        match entry.map_err(io::Error::from).and_then(listed) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            outcome => outcome.transpose(),
        }
    });
    found.take(MAX_LISTED)
}

/// How many of the files fit in so many bytes. It is at least one.
pub fn fitting(sizes: impl Iterator<Item = u64>, bytes: u64) -> usize {
    let totals = sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    totals.take_while(|&total| total <= bytes).count().max(1)
}
