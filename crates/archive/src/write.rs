use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;

use crate::files::file::{self, FileWriter};
use crate::files::names;
use crate::files::place::Place;
use crate::{Archive, CONCURRENCY, FOLDER, Result, Row};

const SECONDS_IN_HOUR: i64 = 60 * 60;

struct LooseFile {
    first: Place,
    rows: usize,
    contents: FileWriter,
}

impl Archive {
    /// Stores the clicks of a run of one shard's records. They must come in order, each with whether it is
    /// to be kept. Those that are not still count for the files' names, so a second call replaces the files
    /// of the first.
    pub async fn append<'a>(&self, rows: impl Iterator<Item = (Row<'a>, bool)>) -> Result<()> {
        let mut by_hour = BTreeMap::new();
        for (row, is_kept) in rows {
            let file =
                by_hour.entry(row.clicked_at.as_second() / SECONDS_IN_HOUR).or_insert_with(|| {
                    LooseFile { first: Place::of(&row), rows: 0, contents: FileWriter::quick() }
                });
            if is_kept {
                file.contents.add_row(&row).map_err(file::damaged(FOLDER))?;
            }
            file.rows += 1;
        }
        let puts: Vec<_> = by_hour.into_values().map(|file| self.put(file)).collect();
        stream::iter(puts).buffer_unordered(CONCURRENCY).try_collect().await
    }

    async fn put(&self, LooseFile { first, rows, contents }: LooseFile) -> Result<()> {
        let name = names::loose(&first, rows);
        self.files.put(&name, contents.finish().map_err(file::damaged(&name))?.into()).await?;
        Ok(())
    }
}
