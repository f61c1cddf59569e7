use std::collections::BTreeMap;

use futures_util::{StreamExt, TryStreamExt, stream};

use crate::files::names;
use crate::files::place::Place;
use crate::format::FileWriter;
use crate::upkeep::pack::finish_pack;
use crate::{Archive, CONCURRENCY, FOLDER, Result, Row, damaged};

const SECONDS_IN_HOUR: i64 = 60 * 60;

impl Archive {
    /// Stores the clicks of a run of one shard's records. They must come in order. Those that are not to be kept
    /// still count for the files' names, so a second call replaces the files of the first.
    pub async fn append<'a, T>(
        &self,
        clicks: &'a [T],
        time_of: impl Fn(&T) -> jiff::Timestamp,
        row_of: impl Fn(&'a T) -> (Row<'a>, bool),
    ) -> Result<()> {
        let mut by_hour = BTreeMap::<_, Vec<_>>::new();
        for click in clicks {
            by_hour.entry(time_of(click).as_second() / SECONDS_IN_HOUR).or_default().push(click);
        }
        let mut files = Vec::new();
        for clicks in by_hour.values() {
            let name = names::loose(&Place::of(&row_of(clicks[0]).0), clicks.len());
            let write = || {
                let mut file = FileWriter::new()?;
                let mut kept =
                    clicks.iter().map(|click| row_of(click)).filter(|(_, is_kept)| *is_kept);
                kept.try_for_each(|(row, _)| file.add(&row))?;
                file.finish()
            };
            let contents = write().map_err(damaged(&name))?;
            files.push(async move { self.put(&name, contents).await });
        }
        stream::iter(files).buffer_unordered(CONCURRENCY).try_collect().await
    }

    /// Stores visits of one UTC day that another service recorded.
    pub async fn add_past_visits(&self, rows: &[Row<'_>]) -> Result<()> {
        let write = || {
            let Some(first) = rows.first() else { return Ok(None) };
            let mut file = FileWriter::new()?;
            rows.iter().try_for_each(|row| file.add(row))?;
            finish_pack(file, Place::of(first).day, 0)
        };
        if let Some((name, contents)) = write().map_err(damaged(FOLDER))? {
            self.put(&name, contents).await?;
        }
        Ok(())
    }
}
