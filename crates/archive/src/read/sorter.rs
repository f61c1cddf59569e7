//! Puts the rows of overlapping files into one order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::io;

use linnet_wire::ClickReply;

use crate::files::names::Extent;
use crate::files::place::Place;
use crate::format::{Block, Span};
use crate::{Position, Row, Rows, Selection};

/// Takes files in the order of their first rows.
pub struct Sorter<'a> {
    pub selection: &'a Selection<'a>,
    start: Place,
    /// The earliest wanted rows, which a file still to come may add to.
    waiting: BTreeMap<Place, ClickReply>,
    /// Where each loose file begins and ends.
    loose_files: Vec<(Place, Place)>,
}

impl<'a> Sorter<'a> {
    pub fn new(selection: &'a Selection<'a>, position: Position) -> Self {
        Self { selection, start: position.next, waiting: BTreeMap::new(), loose_files: Vec::new() }
    }

    /// One row more than the page has room for, which tells whether there is another page.
    pub fn room(&self, page: &Rows) -> usize {
        self.selection.limit - page.rows.len() + 1
    }

    pub fn add(
        &mut self,
        extent: &Extent,
        spans: &[Span],
        blocks: &[Block],
        room: usize,
    ) -> io::Result<()> {
        let readers: Vec<_> = blocks.iter().map(Block::row_reader).collect();
        // A file is in another order, so its rows are sorted before any is copied.
        let mut candidates = self.candidates(blocks);
        candidates.sort_unstable_by_key(|&(hour, ..)| hour);
        'hours: for of_hour in candidates.chunk_by(|one, other| one.0 == other.0) {
            let mut places = BinaryHeap::with_capacity(of_hour.len());
            for &(_, block, row) in of_hour {
                let place = blocks[block].place(row)?;
                places.extend((place >= self.start).then_some(Reverse((place, block, row))));
            }
            while let Some(Reverse((place, block, row))) = places.pop() {
                let latest = self.waiting.last_key_value().filter(|_| self.waiting.len() == room);
                if latest.is_some_and(|(latest, _)| *latest < place) {
                    break 'hours;
                }
                self.offer(place, readers[block](row)?, room);
            }
        }
        if let (None, Some(Span { hour, last, .. })) = (&extent.last, spans.last()) {
            let last = Place { day: extent.first.day, hour: *hour, id: last.clone() };
            self.loose_files.push((extent.first.clone(), last));
        }
        Ok(())
    }

    /// The rows that pass the filters, from the page's first hour on, each after its hour and its block.
    fn candidates(&self, blocks: &[Block]) -> Vec<(i8, usize, usize)> {
        let Selection { filter, times, .. } = self.selection;
        let mut candidates = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let first = times.start.max(self.start.start_time());
            let mut rows = block.rows_in(&(first..times.end));
            filter.narrow(block, &mut rows);
            candidates.extend(rows.into_iter().map(|row| (block.hour(row), index, row)));
        }
        candidates
    }

    fn offer(&mut self, place: Place, row: Row<'_>, room: usize) {
        if !(self.selection.is_wanted)(&row) {
            return;
        }
        let mut tags = Vec::new();
        for tag in
            self.selection.filter.names_now(row.tags.iter().map(|tag| &**tag), row.clicked_at)
        {
            if tags.iter().all(|known| known != tag) {
                tags.push(tag.to_owned());
            }
        }
        self.waiting.entry(place).or_insert(ClickReply { tags, ..row.into() });
        if self.waiting.len() > room {
            self.waiting.pop_last();
        }
    }

    /// Moves into the page the rows that come before any unread file's. Returns whether it is full.
    pub fn release_before(&mut self, unread: Option<&Place>, page: &mut Rows) -> bool {
        while let Some(first) = self.waiting.first_entry()
            && unread.is_none_or(|unread| first.key() < unread)
        {
            if page.rows.len() == self.selection.limit {
                let next = first.key().clone();
                page.next = Some(self.position_at(next));
                return true;
            }
            page.rows.push(first.remove());
        }
        // A file that begins before the page's start cannot tell where the next page should begin.
        if unread.is_none_or(|unread| *unread > self.start) {
            page.next = unread.map(|unread| self.position_at(unread.clone()));
        }
        false
    }

    pub fn has_moved(&self, page: &Rows) -> bool {
        page.next.as_ref().is_none_or(|position| position.next > self.start)
    }

    fn position_at(&self, next: Place) -> Position {
        let unfinished = self.loose_files.iter().find(|(_, last)| *last >= next);
        let files_from = unfinished.map_or(&next, |(first, _)| first.min(&next)).clone();
        Position { next, files_from }
    }
}
