//! Finds the first rows in the order of a field. It reads the most promising blocks first, passes over those that
//! have no wanted row, and stops when no other could come before what it has.

use std::cmp::Ordering;

use roaring::RoaringBitmap;

use super::{BLOCKS_AT_ONCE, View};
use crate::Result;
use crate::document::terms::{Layer, Span, Term};
use crate::segment::block::{Block, Entry};
use crate::segment::rows::meet;

/// Each later round reads twice as many.
const BLOCKS_AT_FIRST: usize = 8;

struct Search<'a> {
    span: &'a Span,
    is_descending: bool,
    wanted: &'a RoaringBitmap,
    limit: usize,
    found: Vec<Entry>,
    /// The last term that is needed, once enough rows have been found.
    cutoff: Option<Term>,
    /// Each with the earliest term that it can have.
    unread: Vec<(Term, (usize, u32))>,
}

impl View<'_> {
    /// The first entries, cut down to the `wanted` rows, that have `limit` of those between them. All rows of
    /// the last term are there.
    pub async fn first(
        &self,
        layer: Layer,
        span: &Span,
        is_descending: bool,
        wanted: &RoaringBitmap,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        let segments = self.segments(layer);
        let mut search = Search {
            span,
            is_descending,
            wanted,
            limit,
            found: Vec::new(),
            cutoff: None,
            unread: Vec::new(),
        };
        let mut read = self.roots(layer);
        read.retain(|&(segment, _)| meet(&segments[segment].live, wanted));
        let mut width = BLOCKS_AT_FIRST;
        while !read.is_empty() {
            for (segment, block) in read {
                search.examine(segment, &block, &segments[segment].live);
            }
            read = self.read(segments, search.next_blocks(width)).await?;
            width = BLOCKS_AT_ONCE.min(2 * width);
        }
        Ok(search.found)
    }
}

impl Search<'_> {
    fn examine(&mut self, segment: usize, block: &Block, live: &RoaringBitmap) {
        let mut places = block.within(self.span);
        let mut new_rows = 0;
        while let Some(place) = if self.is_descending { places.next_back() } else { places.next() }
        {
            let entry = &block.entries[place];
            let child = block.children.get(place);
            let term =
                child.filter(|_| self.is_descending).map_or(&entry.term, |child| &child.last_term);
            if self.is_beyond_cutoff(term) {
                return;
            }
            if !entry.rows.is_empty() && !entry.rows.meets(self.wanted) {
                continue;
            }
            if let Some(child) = child {
                self.unread.push((term.clone(), (segment, child.block)));
                continue;
            }
            let rows = entry.rows.among(self.wanted).among(live);
            new_rows += rows.len();
            if new_rows >= self.limit {
                self.cutoff = Some(term.clone());
            }
            if !rows.is_empty() {
                self.found.push(Entry { term: term.clone(), rows, value: entry.value.clone() });
            }
        }
    }

    fn next_blocks(&mut self, width: usize) -> Vec<(usize, u32)> {
        let mut found = std::mem::take(&mut self.found);
        found.sort_by(|one, other| self.compare(&one.term, &other.term));
        let mut rows = 0;
        let completes = |entry: &&Entry| {
            rows += entry.rows.len();
            rows >= self.limit
        };
        self.cutoff = found.iter().find(completes).map(|entry| entry.term.clone());
        found.retain(|entry| !self.is_beyond_cutoff(&entry.term));
        self.found = found;

        let mut unread = std::mem::take(&mut self.unread);
        unread.retain(|(term, _)| !self.is_beyond_cutoff(term));
        unread.sort_by(|(one, _), (other, _)| self.compare(one, other));
        self.unread = unread.split_off(width.min(unread.len()));
        unread.into_iter().map(|(_, place)| place).collect()
    }

    fn compare(&self, one: &Term, other: &Term) -> Ordering {
        if self.is_descending { other.cmp(one) } else { one.cmp(other) }
    }

    fn is_beyond_cutoff(&self, term: &Term) -> bool {
        self.cutoff.as_ref().is_some_and(|cutoff| self.compare(term, cutoff).is_gt())
    }
}
