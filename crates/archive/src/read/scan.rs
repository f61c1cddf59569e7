//! Makes a report from single clicks, in whatever order they are read.

use std::ops::Range;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use linnet_clicks::{DateRange, ReportBuilder};
use linnet_domain::Day;

use super::count::{Counter, Hours};
use super::open::OpenFile;
use crate::files::listing::Listed;
use crate::files::names;
use crate::files::place::Place;
use crate::{Archive, ArchiveError, CONCURRENCY, Result, RowFilter, Storage, blocking};

const MAX_FILES: usize = 5_000;
/// The files of earlier releases are converted in memory, which takes about a second for so many.
const MAX_OLD_BYTES: u64 = 32 * 1024 * 1024;
/// Packing may take a file away between the listing and the reading.
const MAX_TRIES: usize = 5;

pub struct Scanned {
    /// It takes no summary of the same times.
    pub report: ReportBuilder,
    /// The people and bots that were found before any filter.
    pub in_scope: u64,
    /// For each of the times, those that passed.
    pub passed: Vec<u64>,
}

impl Archive {
    /// The times must be in order, and must not overlap.
    pub async fn scan(
        &self,
        filter: &RowFilter,
        range: &DateRange,
        times: &[Range<Timestamp>],
    ) -> Result<Scanned> {
        let _turn = self.scans.acquire().await;
        for _ in 0..MAX_TRIES {
            let counter = Arc::new(Counter::new(filter.clone(), range.clone(), times.to_vec()));
            if let Some(files) = self.open_all(filter, times).await?
                && self.count_all(&files, &counter).await?
                && let Some(counter) = Arc::into_inner(counter)
            {
                return Ok(counter.finish());
            }
        }
        Err(ArchiveError::Changing)
    }

    async fn open_all(
        &self,
        filter: &RowFilter,
        times: &[Range<Timestamp>],
    ) -> Result<Option<Vec<(Day, OpenFile)>>> {
        let Some((first, last)) = times.first().zip(times.last()) else {
            return Ok(Some(Vec::new()));
        };
        let first_day = names::day_folder(Place::start_of_hour(first.start).day);
        let is_needed = |each: &Listed| {
            let day = Day::utc(each.day);
            std::future::ready(
                times.iter().any(|times| times.start < day.end && day.start < times.end),
            )
        };
        let listed = self.list_while(first_day, |each| Day::utc(each.day).start < last.end);
        let listed: Vec<_> = listed.try_filter(is_needed).take(MAX_FILES + 1).try_collect().await?;
        let old_bytes: u64 =
            listed.iter().filter(|each| names::is_old(&each.name)).map(|each| each.size).sum();
        if old_bytes > MAX_OLD_BYTES {
            return Err(ArchiveError::Converting);
        } else if listed.len() > MAX_FILES {
            return Err(ArchiveError::TooManyFiles);
        }
        // The newest come first, since those are the ones that packing takes.
        let opening: Vec<_> = (listed.iter().rev())
            .map(|each| async move {
                Result::<_>::Ok(
                    self.open(each, &filter.scope).await?.map(|file| (Day::utc(each.day), file)),
                )
            })
            .collect();
        let files: Vec<_> =
            stream::iter(opening).buffered(self.reads_at_once()).try_collect().await?;
        Ok(files.into_iter().collect())
    }

    /// Returns false if a file has changed.
    async fn count_all(&self, files: &[(Day, OpenFile)], counter: &Arc<Counter>) -> Result<bool> {
        let mut counting = Vec::new();
        for ((_, file), shared) in files.iter().zip(shared_hours(files)) {
            let groups = 0..file.footer.row_groups();
            counting.extend(groups.map(|group| self.count(file, group, shared, counter.clone())));
        }
        stream::iter(counting)
            .buffer_unordered(self.reads_at_once())
            .try_all(std::future::ready)
            .await
    }

    async fn count(
        &self,
        file: &OpenFile,
        group: usize,
        shared: Hours,
        counter: Arc<Counter>,
    ) -> Result<bool> {
        let columns = counter.columns(shared);
        let Some(part) = self.fetch_columns(file, group, &columns).await? else { return Ok(false) };
        let footer = file.footer.clone();

        let work = move || {
            counter.add(&footer.decode(group, part, &columns)?, shared);

            Ok(true)
        };
        blocking(&file.name, work).await
    }

    fn reads_at_once(&self) -> usize {
        match self.storage {
            Storage::S3 => 2 * CONCURRENCY,
            Storage::Folder { .. } => CONCURRENCY / 4,
        }
    }
}

/// For each file, the hours in which another may have some of the same rows. Normally there are none.
fn shared_hours(files: &[(Day, OpenFile)]) -> Vec<Hours> {
    let mut spans = Vec::new();
    for (index, (day, file)) in
        files.iter().enumerate().filter(|(_, (_, file))| file.footer.row_groups() > 0)
    {
        spans.extend(
            file.footer
                .spans
                .iter()
                .map(|span| ((day.date, span.hour), &span.first, &span.last, index)),
        );
    }
    spans.sort_unstable();
    let mut shared = vec![Hours::default(); files.len()];
    for of_hour in spans.chunk_by(|one, other| one.0 == other.0) {
        let ((_, hour), _, mut furthest, mut its_file) = of_hour[0];
        for &(_, first, last, file) in &of_hour[1..] {
            if first <= furthest {
                shared[file].insert(hour);
                shared[its_file].insert(hour);
            }
            (furthest, its_file) = (furthest, its_file).max((last, file));
        }
    }
    shared
}
