//! The archive's files as they are, for a backup.

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use serde::{Deserialize, Serialize};

use crate::files::listing::{self, MAX_LISTED};
use crate::files::names;
use crate::format::{self, Block};
use crate::{Archive, CONCURRENCY, FOLDER, Result, RowId, damaged};

const BYTES_AT_ONCE: u64 = 4 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
pub struct ArchiveFile {
    pub name: String,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
    /// In epoch seconds.
    #[serde(skip)]
    pub written_at: i64,
}

impl Archive {
    /// The next few files, and where to go on. No row is missed if its file is packed meanwhile.
    pub async fn files_after(
        &self,
        offset: Option<String>,
    ) -> Result<(Vec<ArchiveFile>, Option<String>)> {
        let offset = offset.unwrap_or_else(|| FOLDER.to_owned());
        let listed = self.list_after(&offset).await?;
        let wanted =
            &listed[..listing::fitting(listed.iter().map(|each| each.size), BYTES_AT_ONCE)
                .min(listed.len())];
        let mut fetched = self.fetch_all(wanted.iter().map(|each| &each.name).collect());
        let mut files = Vec::new();
        for each in wanted {
            // The file has been packed and deleted since it was listed. The next listing has the pack.
            let Some(found) = fetched.try_next().await?.flatten() else { break };
            files.push(ArchiveFile {
                name: each.name.to_string(),
                bytes: found.part.bytes.into(),
                written_at: each.written_at,
            });
        }
        let is_last = files.len() == listed.len() && listed.len() < MAX_LISTED;
        let next = (!is_last).then(|| files.last().map_or(offset, |last| last.name.clone()));
        Ok((files, next))
    }

    /// Gives up on a file that is damaged or missing.
    pub async fn forget_file(&self, name: &str) -> Result<()> {
        self.delete(vec![Path::parse(name).map_err(|_| names::foreign(name))?]).await
    }

    pub async fn put_files(&self, files: Vec<ArchiveFile>) -> Result<()> {
        let puts = stream::iter(files).map(|ArchiveFile { name, bytes, .. }| async move {
            let is_ours =
                |path: &Path| path.prefix_matches(&FOLDER.into()) && names::day_of(&name).is_some();
            let path = Path::parse(&name).ok().filter(is_ours);
            let path = path.ok_or_else(|| names::foreign(&name))?;
            self.put(&path, bytes).await
        });
        puts.buffer_unordered(CONCURRENCY).try_collect().await
    }
}

impl ArchiveFile {
    /// Reads every row, and fails as a report's reader would.
    pub fn check(&self) -> Result<()> {
        let blocks = self.blocks()?;
        blocks
            .iter()
            .flat_map(Block::rows)
            .try_for_each(|row| row.map(drop))
            .map_err(damaged(&self.name))
    }

    /// `None` if no row is left. A damaged file stays as it is, so that it cannot stop a backup.
    pub fn with_only(self, is_kept: impl Fn(&RowId) -> bool) -> Option<Self> {
        match self.blocks().map(|blocks| format::retain(&blocks, |row| is_kept(&row.id))) {
            Ok(Ok((bytes, rows))) => (rows > 0).then_some(Self { bytes, ..self }),
            _ => Some(self),
        }
    }

    fn blocks(&self) -> Result<Vec<Block>> {
        let day = names::extent(&self.name.as_str().into())?.first.day;
        format::read_all(day, self.bytes.clone().into()).map_err(damaged(&self.name))
    }
}
