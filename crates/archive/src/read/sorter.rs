//! Puts the rows of overlapping files into one order.

use std::collections::BTreeMap;
use std::io;

use super::{Rows, Selection};
use crate::files::file;
use crate::files::names::Extent;
use crate::files::place::Place;
use crate::{Position, Row};

/// Takes files in the order of their first rows.
pub struct Sorter<'a> {
    selection: &'a Selection<'a>,
    start: Place,
    /// The earliest wanted rows, which a file still to come may add to.
    waiting: BTreeMap<Place, Row<'static>>,
    /// Where each loose file began, and the last of its rows that was read.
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

    pub fn add(&mut self, extent: &Extent, contents: &[u8], room: usize) -> io::Result<()> {
        let mut last_read = extent.first.clone();
        for line in file::lines_with(contents, self.selection.hint) {
            let row = file::parse(&line?)?;
            last_read = Place::of(&row);
            let latest = self.waiting.last_key_value().filter(|_| self.waiting.len() == room);
            if latest.is_some_and(|(latest, _)| *latest < last_read) {
                break;
            }
            if last_read >= self.start && (self.selection.is_wanted)(&row) {
                self.waiting.entry(last_read.clone()).or_insert(row);
                if self.waiting.len() > room {
                    self.waiting.pop_last();
                }
            }
        }
        if extent.last.is_none() {
            self.loose_files.push((extent.first.clone(), last_read));
        }
        Ok(())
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
        let unfinished = self.loose_files.iter().find(|(_, last_read)| *last_read >= next);
        let files_from = unfinished.map_or(&next, |(first, _)| first.min(&next)).clone();
        Position { next, files_from }
    }
}
