//! Replaces loose files by one pack. They are deleted only once it is written, so a crash leaves copies and no gap.

use std::collections::{BTreeMap, HashMap};
use std::io;

use futures_util::TryStreamExt;
use object_store::path::Path;
use object_store::{Error, ObjectStoreExt, PutMode};

use crate::files::listing::Listed;
use crate::files::place::Place;
use crate::files::versions::Version;
use crate::files::{file, names};
use crate::{Archive, Result, Storage, delete_all};

impl Archive {
    /// Takes loose files of one day, as they were listed. If another changes them meanwhile, they are left for the next run.
    pub(crate) async fn pack(&self, loose: &[&Listed]) -> Result<()> {
        let _turn = self.take_turn().await;
        let mut fetched = self.fetch_all(loose.iter().map(|each| each.name()).collect());
        let mut lines = BTreeMap::new();
        let mut sources = Vec::new();
        for name in loose.iter().map(|each| each.name()) {
            let Some(found) = fetched.try_next().await?.flatten() else { return Ok(()) };
            match lines_with_places(&found.bytes) {
                Ok(its_lines) => {
                    lines.extend(its_lines);
                    sources.push((name, found.version));
                }
                Err(error) => {
                    tracing::error!(%error, %name, "a damaged archive file was not packed")
                }
            }
        }
        if let Some((first, last)) = lines.keys().next().zip(lines.keys().next_back()) {
            let bytes = file::of_lines(lines.values()).map_err(file::damaged(loose[0].name()))?;
            if !self.put_pack(&names::pack(first, last, &bytes), bytes, &sources).await? {
                return Ok(());
            }
        }
        Ok(delete_all(&*self.files, sources.into_iter().map(|(name, _)| name.clone()).collect())
            .await?)
    }

    /// Writes a pack, and returns whether it did.
    ///
    /// A pack made from files that were read before an erasure would bring the erased clicks back. So on
    /// S3, an empty placeholder is written first. An erasure before that point is noticed here, because a
    /// source file has changed. A later one changes the placeholder, which makes the final write fail.
    async fn put_pack(
        &self,
        name: &Path,
        bytes: Vec<u8>,
        sources: &[(&Path, Version)],
    ) -> Result<bool> {
        if let Storage::Folder(_) = self.storage {
            return self.replace(name, bytes, None).await;
        }
        let placeholder = file::empty("").map_err(file::damaged(name))?;
        let version =
            match self.files.put_opts(name, placeholder.into(), PutMode::Create.into()).await {
                Err(Error::AlreadyExists { .. }) => self.files.head(name).await?.e_tag,
                created => created?.e_tag,
            };
        Ok(self.are_unchanged(sources).await? && self.replace(name, bytes, version).await?)
    }

    async fn are_unchanged(&self, sources: &[(&Path, Version)]) -> Result<bool> {
        let Some((first, _)) = sources.first() else { return Ok(true) };
        let listed = self.list_after(first.as_ref().trim_end_matches(names::SUFFIX)).await?;
        let versions: HashMap<_, _> =
            listed.iter().map(|each| (each.name(), &each.file.e_tag)).collect();
        Ok(sources.iter().all(|(name, version)| versions.get(name) == Some(&version)))
    }
}

fn lines_with_places(contents: &[u8]) -> io::Result<Vec<(Place, String)>> {
    let with_place = |line: String| Ok((Place::of(&file::parse(&line)?), line));
    file::lines(contents).map(|line| with_place(line?)).collect()
}
