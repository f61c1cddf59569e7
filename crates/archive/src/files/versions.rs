//! Reading a file, and replacing it without undoing what another has changed since.

use std::ops::Range;

use futures_util::{Stream, StreamExt, stream};
use object_store::path::Path;
use object_store::{Error, GetOptions, GetRange, PutMode, UpdateVersion};
use tokio::sync::MutexGuard;

use crate::format::Part;
use crate::{Archive, CONCURRENCY, Result, Storage};

pub struct Fetched {
    pub part: Part,
    pub version: Version,
}

/// S3's ETag.
pub type Version = Option<String>;

impl Archive {
    /// Held from reading files to replacing them, where the storage cannot check versions.
    pub(crate) async fn take_turn(&self) -> Option<MutexGuard<'_, ()>> {
        match &self.storage {
            Storage::Folder { turn, .. } => Some(turn.lock().await),
            Storage::S3 => None,
        }
    }

    /// `None` if the file has been packed, or has expired, since it was listed.
    pub(crate) async fn fetch(&self, name: &Path) -> Result<Option<Fetched>> {
        self.get(name, GetOptions::default()).await
    }

    /// The last bytes of a file.
    pub(crate) async fn fetch_end(&self, name: &Path, bytes: u64) -> Result<Option<Fetched>> {
        self.get(name, GetOptions { range: Some(GetRange::Suffix(bytes)), ..GetOptions::default() })
            .await
    }

    /// Also `None` if the file is no longer at that version.
    pub(crate) async fn fetch_part(
        &self,
        name: &Path,
        range: Range<u64>,
        if_match: Version,
    ) -> Result<Option<Fetched>> {
        self.get(name, GetOptions { range: Some(range.into()), if_match, ..GetOptions::default() })
            .await
    }

    async fn get(&self, name: &Path, options: GetOptions) -> Result<Option<Fetched>> {
        let found = match self.files.get_opts(name, options).await {
            Err(Error::NotFound { .. } | Error::Precondition { .. }) => return Ok(None),
            other => other?,
        };
        let version = found.meta.e_tag.clone();
        let start = found.range.start;
        Ok(Some(Fetched { part: Part { start, bytes: found.bytes().await? }, version }))
    }

    /// In the same order.
    pub(crate) fn fetch_all<'a>(
        &'a self,
        names: Vec<&'a Path>,
    ) -> impl Stream<Item = Result<Option<Fetched>>> + Unpin + 'a {
        let fetches: Vec<_> = names.into_iter().map(|name| self.fetch(name)).collect();
        stream::iter(fetches).buffered(CONCURRENCY)
    }

    /// Returns false, and writes nothing, if the file is no longer at that version.
    pub(crate) async fn replace(
        &self,
        name: &Path,
        bytes: Vec<u8>,
        e_tag: Version,
    ) -> Result<bool> {
        if let Storage::Folder { .. } = self.storage {
            return self.put(name, bytes).await.map(|()| true);
        }
        let mode = PutMode::Update(UpdateVersion { e_tag, version: None });
        match self.files.put_opts(name, bytes.into(), mode.into()).await {
            Ok(_) => Ok(true),
            Err(Error::Precondition { .. } | Error::NotFound { .. }) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }
}
