//! Fetches a file's footer, and then only the columns and row groups that are needed.

use std::sync::Arc;

use object_store::path::Path;

use crate::files::listing::Listed;
use crate::files::names;
use crate::files::versions::{Fetched, Version};
use crate::format::{self, Column, Footer, Part};
use crate::{Archive, Result, Scope, blocking, damaged};

/// Nearly every footer fits, and so does all of a quiet hour's file.
const END_BYTES: u64 = 32 * 1024;

pub struct OpenFile {
    pub name: Path,
    pub footer: Arc<Footer>,
    version: Version,
    /// If one request brought it all.
    whole: Option<Part>,
}

impl Archive {
    /// `None` here and below if the file has been packed or rewritten meanwhile.
    pub(crate) async fn open(&self, listed: &Listed, scope: &Scope) -> Result<Option<OpenFile>> {
        let Some(Fetched { part, version }) = self.fetch_footer(listed).await? else {
            return Ok(None);
        };
        let (day, scope) = (listed.day, scope.clone());
        let (footer, whole) = blocking(&listed.name, move || {
            let is_whole = part.start == 0;
            let part = if is_whole {
                Part { bytes: format::as_parquet(part.bytes)?, ..part }
            } else {
                part
            };
            Ok((Footer::read(day, &part, Some(scope.as_column()))?, is_whole.then_some(part)))
        })
        .await?;
        Ok(Some(OpenFile { name: listed.name.clone(), footer: footer.into(), version, whole }))
    }

    pub(crate) async fn fetch_columns(
        &self,
        file: &OpenFile,
        group: usize,
        columns: &[Column],
    ) -> Result<Option<Part>> {
        if file.whole.is_some() {
            return Ok(file.whole.clone());
        }
        let found = self
            .fetch_part(&file.name, file.footer.range(group, columns), file.version.clone())
            .await?;
        Ok(found.map(|found| found.part))
    }

    async fn fetch_footer(&self, Listed { name, size, .. }: &Listed) -> Result<Option<Fetched>> {
        if *size <= END_BYTES || names::is_old(name) {
            return self.fetch(name).await;
        }
        let Some(end) = self.fetch_end(name, END_BYTES).await? else { return Ok(None) };
        let start = Footer::start(&end.part).map_err(damaged(name))?;
        if start >= end.part.start {
            return Ok(Some(end));
        }
        self.fetch_part(name, start..end.part.start + END_BYTES, end.version).await
    }
}
