//! Reads rows in order, a page at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use linnet_domain::Deadline;
use linnet_wire::ClickReply;

use super::sorter::Sorter;
use crate::files::listing::{self, Listed, MAX_LISTED};
use crate::files::names::{self, Extent};
use crate::files::place::Place;
use crate::format::{Block, Column, Span};
use crate::{
    Archive, CONCURRENCY, Position, Result, Row, RowFilter, Scope, blocking, damaged,
    unless_damaged,
};

/// About how large a row is, to guess how many files fill a page. Each time that they do not, twice as
/// many are fetched.
const BYTES_OF_A_ROW: u64 = 80;
const MAX_BYTES_AT_ONCE: u64 = 8 * 1024 * 1024;
const COLUMNS: &[Column] = Column::up_to(Column::ArchivedAt);

pub type RowTest<'a> = dyn Fn(&Row<'_>) -> bool + Sync + 'a;

pub struct Selection<'a> {
    pub filter: &'a RowFilter,
    pub times: Range<Timestamp>,
    /// Files that were last written before this are not read.
    pub written_since: Timestamp,
    /// It is asked last.
    pub is_wanted: &'a RowTest<'a>,
    pub limit: usize,
}

pub struct Rows {
    pub rows: Vec<ClickReply>,
    /// `None` at the end.
    pub next: Option<Position>,
    /// The files that were left out.
    pub damaged: BTreeSet<String>,
}

/// All the files that hold rows from some position up to `end`, by their first rows.
struct Stretch {
    files: Vec<(Listed, Extent)>,
    /// `None` if nothing comes after them.
    end: Option<Place>,
}

impl Archive {
    /// The next wanted rows, hour by hour. At the deadline, the page is cut short.
    pub async fn page(
        &self,
        selection: &Selection<'_>,
        position: Option<Position>,
        deadline: &Deadline,
    ) -> Result<Rows> {
        let start = Place::start_of_hour(selection.times.start);
        let position = position.filter(|position| position.next > start).unwrap_or(start.into());
        let mut page = Rows { rows: Vec::new(), next: Some(position), damaged: BTreeSet::new() };
        while let Some(position) = page.next.clone() {
            let stretch = self.stretch(selection, &position).await?;
            let is_full =
                self.read(stretch, Sorter::new(selection, position), &mut page, deadline).await?;
            if is_full || deadline.has_passed() {
                break;
            }
        }
        Ok(page)
    }

    async fn stretch(&self, selection: &Selection<'_>, position: &Position) -> Result<Stretch> {
        let mut listed = self.list_after(&names::loose_stem(&position.files_from)).await?;
        let last_day = Place::start_of_hour(selection.times.end).day;
        let mut end = None;
        if let Some(last) = listed.get(MAX_LISTED - 1).filter(|last| last.day <= last_day) {
            let day = last.day;
            end = if last.is_pack() {
                day.tomorrow().ok().map(Place::start_of_day)
            } else {
                Some(names::extent(&last.name)?.first)
            };
            listed.retain(|each| each.day != day || !each.is_pack());
            let packs =
                self.list_while(names::packs_folder(day).into(), move |each| each.day == day);
            listed.extend(packs.try_collect::<Vec<_>>().await?);
        }
        let mut files = Vec::new();
        for each in listed.into_iter().filter(|each| each.day <= last_day) {
            let extent = names::extent(&each.name)?;
            let is_needed = each.written_at >= selection.written_since.as_second()
                && extent.first.start_time() < selection.times.end
                && extent.last.as_ref().is_none_or(|last| *last >= position.next)
                && end.as_ref().is_none_or(|end| extent.first < *end);
            files.extend(is_needed.then_some((each, extent)));
        }
        files.sort_by(|(_, one), (_, other)| one.first.cmp(&other.first));
        Ok(Stretch { files, end })
    }

    /// Moves the page on as far as it can. Returns whether it is full.
    async fn read(
        &self,
        Stretch { files, end }: Stretch,
        mut sorter: Sorter<'_>,
        page: &mut Rows,
        deadline: &Deadline,
    ) -> Result<bool> {
        let scope = &sorter.selection.filter.scope;
        let mut rest = files.as_slice();
        let mut bytes = sorter.room(page) as u64 * BYTES_OF_A_ROW;
        loop {
            let count = listing::fitting(rest.iter().map(|(each, _)| each.size), bytes);
            let batch = rest.split_off(..count.min(rest.len())).unwrap_or_default();
            let reads: Vec<_> = batch.iter().map(|(each, _)| self.read_file(each, scope)).collect();
            let mut read = stream::iter(reads).buffered(CONCURRENCY);
            for (each, extent) in batch {
                let Some(file) = unless_damaged(read.try_next().await, &mut page.damaged)? else {
                    continue;
                };
                // The file has been packed and deleted since it was listed. The next listing has the pack.
                let Some((spans, blocks)) = file.flatten() else { return Ok(false) };
                sorter
                    .add(extent, &spans, &blocks, sorter.room(page))
                    .map_err(damaged(&each.name))?;
            }
            let unread = rest.first().map(|(_, extent)| &extent.first).or(end.as_ref());
            let is_full = sorter.release_before(unread, page);
            if is_full || rest.is_empty() || (deadline.has_passed() && sorter.has_moved(page)) {
                return Ok(is_full);
            }
            bytes = MAX_BYTES_AT_ONCE.min(2 * bytes);
        }
    }

    async fn read_file(
        &self,
        listed: &Listed,
        scope: &Scope,
    ) -> Result<Option<(Vec<Span>, Vec<Block>)>> {
        let Some(file) = &self.open(listed, scope).await? else { return Ok(None) };
        let reads = (0..file.footer.row_groups()).map(|group| async move {
            let Some(part) = self.fetch_columns(file, group, COLUMNS).await? else {
                return Ok(None);
            };
            let footer = file.footer.clone();
            blocking(&file.name, move || footer.decode(group, part, COLUMNS)).await.map(Some)
        });
        let blocks: Option<_> =
            futures_util::future::try_join_all(reads).await?.into_iter().collect();
        Ok(blocks.map(|blocks| (file.footer.spans.clone(), blocks)))
    }
}
