//! A node of a segment's tree.
//!
//! It is one byte that says whether it is a branch, and then its entries in postcard's format. Each gives how many
//! bytes its term shares with the one before, the rest of the term, its rows and its value.

use linnet_store::StoreError;
use serde::{Deserialize, Serialize};

use super::rows::{Rows, Union};
use crate::Result;
use crate::document::terms::{Span, Term};

/// With its key, a block is one of DynamoDB's read units, however poorly it compresses.
const BLOCK_BYTES: usize = 3_900;
/// A branch leaves out the rows of a child that has more.
const MAX_SUMMARY_BYTES: usize = 1_200;

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub term: Term,
    pub rows: Rows,
    pub value: Box<[u8]>,
}

/// In a branch, an entry stands for a child. It has the child's first term and, unless they are too many, all
/// the rows below it. So a range need not be read to know its rows, nor to learn that none of them is wanted.
pub struct Block {
    /// In order. A term with very many rows has several.
    pub entries: Vec<Entry>,
    /// One for each entry of a branch. A leaf has none.
    pub children: Vec<Child>,
}

#[derive(Serialize, Deserialize)]
pub struct Child {
    pub last_term: Term,
    pub block: u32,
}

/// Fills blocks with entries that come in order.
pub struct Packer {
    is_branch: bool,
    max_bytes: usize,
    bytes: Vec<u8>,
    first_term: Term,
    previous_term: Term,
    last_term: Term,
    /// `None` once they are not all known, or too many.
    rows: Option<Union>,
}

/// A full block, and what its parent says of it.
pub struct Packed {
    pub bytes: Vec<u8>,
    pub first_term: Term,
    pub last_term: Term,
    pub rows: Rows,
}

impl Block {
    /// A leaf with no entries.
    pub const EMPTY: [u8; 1] = [0];

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let malformed = || StoreError::malformed("a block of the index is damaged");
        let (&is_branch, mut rest) = bytes.split_first().ok_or_else(malformed)?;
        let mut block = Self { entries: Vec::new(), children: Vec::new() };
        let mut term = String::new();
        while !rest.is_empty() {
            let (shared, ending, rows, value): (usize, &str, Rows, &[u8]);
            ((shared, ending, rows, value), rest) = postcard::take_from_bytes(rest)?;
            if !term.is_char_boundary(shared) {
                return Err(malformed().into());
            }
            term.truncate(shared);
            term.push_str(ending);
            if is_branch == 1 {
                block.children.push(postcard::from_bytes(value)?);
            }
            block.entries.push(Entry { term: term.as_str().into(), rows, value: value.into() });
        }
        Ok(block)
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    /// The places of the entries that are in the span, or whose children reach into it.
    pub fn within(&self, span: &Span) -> std::ops::Range<usize> {
        let start = if self.is_leaf() {
            self.entries.partition_point(|entry| entry.term < span.start)
        } else {
            self.children.partition_point(|child| child.last_term < span.start)
        };
        start..start + self.entries[start..].partition_point(|entry| entry.term < span.end)
    }

    /// Those of some spans, which are in order and apart, that reach into the block.
    pub fn narrow<'a>(&self, spans: &'a [Span]) -> &'a [Span] {
        let (Some(first), Some(last)) = (self.entries.first(), self.entries.last()) else {
            return &[];
        };
        let last = self.children.last().map_or(&last.term, |child| &child.last_term);
        let spans = &spans[spans.partition_point(|span| span.end <= first.term)..];
        &spans[..spans.partition_point(|span| span.start <= *last)]
    }
}

impl Packed {
    /// Its entry in the branch above, with its last term.
    pub fn in_parent(&self, number: u32) -> Result<(Entry, Term)> {
        let child = Child { last_term: self.last_term.clone(), block: number };
        let value = postcard::to_allocvec(&child)?.into();
        Ok((
            Entry { term: self.first_term.clone(), rows: self.rows.clone(), value },
            child.last_term,
        ))
    }
}

impl Packer {
    /// One block, however large. `None` if there are no entries.
    pub fn pack_all(is_branch: bool, entries: &[(Entry, Term)]) -> Result<Option<Packed>> {
        let mut packer = Self { max_bytes: usize::MAX, ..Self::new(is_branch) };
        for (entry, last_term) in entries {
            packer.add(entry, last_term)?;
        }
        Ok(packer.finish())
    }
    pub fn new(is_branch: bool) -> Self {
        Self {
            is_branch,
            max_bytes: BLOCK_BYTES,
            bytes: Vec::with_capacity(2 * BLOCK_BYTES),
            first_term: Term::default(),
            previous_term: Term::default(),
            last_term: Term::default(),
            rows: Some(Union::default()),
        }
    }

    /// `last_term` is the child's, in a branch. Returns the block before, if the entry did not fit into it.
    pub fn add(&mut self, entry: &Entry, last_term: &Term) -> Result<Option<Packed>> {
        let before = self.bytes.len();
        if before == 0 {
            self.bytes.push(self.is_branch.into());
            self.first_term.clone_from(&entry.term);
        }
        let common = entry.term.bytes().zip(self.previous_term.bytes()).take_while(|(a, b)| a == b);
        let shared = entry.term.floor_char_boundary(common.count());
        let stored = (shared, &entry.term[shared..], &entry.rows, &*entry.value);
        self.bytes = postcard::to_extend(&stored, std::mem::take(&mut self.bytes))?;
        if self.bytes.len() > self.max_bytes && before > 0 {
            self.bytes.truncate(before);
            let full = self.finish();
            self.add(entry, last_term)?;
            return Ok(full);
        }

        self.previous_term.clone_from(&entry.term);
        self.last_term.clone_from(last_term);
        let is_summable = !entry.rows.is_empty() && self.bytes.len() - before <= BLOCK_BYTES / 2;
        match &mut self.rows {
            Some(rows) if is_summable => rows.add(&entry.rows),
            _ => self.rows = None,
        }
        Ok(None)
    }

    pub fn finish(&mut self) -> Option<Packed> {
        let Self { bytes, first_term, last_term, rows, .. } =
            std::mem::replace(self, Self::new(self.is_branch));
        let is_small = |rows: &Rows| match rows {
            Rows::Few(_) => true,
            Rows::Many(rows) => rows.serialized_size() <= MAX_SUMMARY_BYTES,
        };
        let rows = rows.map(Union::into_rows).filter(is_small).unwrap_or_default();
        (!bytes.is_empty()).then_some(Packed { bytes, first_term, last_term, rows })
    }
}
