//! What some changed links make of the index, gathered in memory.

use std::collections::BTreeMap;

use foldhash::HashMap;
use roaring::RoaringBitmap;

use crate::document::record::Record;
use crate::document::terms::{Field, Layer, Term};
use crate::segment::block::Entry;
use crate::segment::rows::RowList;
use crate::view::View;
use crate::{Result, Totals};

#[derive(Default)]
pub struct Draft {
    pub content: LayerDraft,
    pub counts: LayerDraft,
    /// Rows of which older segments hold something that must not be kept.
    pub erased: RoaringBitmap,
    pub next_row: u32,
    /// What is to be added to each tag's totals.
    differences: BTreeMap<Term, Totals>,
}

#[derive(Default)]
pub struct LayerDraft {
    pub covered: RoaringBitmap,
    rows: HashMap<Term, RowList>,
    values: Vec<Entry>,
}

impl Draft {
    pub fn new(next_row: u32) -> Self {
        Self { next_row, ..Self::default() }
    }

    pub fn new_row(&mut self) -> u32 {
        self.next_row += 1;
        self.next_row - 1
    }

    pub fn replace_record(
        &mut self,
        row: u32,
        old: Option<&Record>,
        new: Option<&Record>,
    ) -> Result<()> {
        if old == new {
            return Ok(());
        }
        self.counts.covered.insert(row);
        old.into_iter().for_each(|record| self.count(record, u64::wrapping_sub));
        let Some(record) = new else { return Ok(()) };
        self.count(record, u64::wrapping_add);
        record.terms().for_each(|term| self.counts.add(term, row));
        self.counts.add_value(
            Field::Record.number(row.into()),
            row,
            postcard::to_allocvec(record)?,
        );
        Ok(())
    }

    /// Once all records are in.
    pub async fn settle_totals(&mut self, view: &View<'_>) -> Result<()> {
        let mut differences = std::mem::take(&mut self.differences);
        differences.retain(|_, difference| *difference != Totals::default());
        let mut stored = view.look_up(Layer::Counts, differences.keys()).await?;
        for (term, mut totals) in differences {
            let row = match stored.remove(&term) {
                Some((row, value)) => {
                    totals.combine(postcard::from_bytes(&value)?, u64::wrapping_add);
                    row
                }
                None => self.new_row(),
            };
            self.counts.covered.insert(row);
            if totals.links > 0 {
                self.counts.add_value(term, row, postcard::to_allocvec(&totals)?);
            } else if !self.erased.is_empty() {
                // The tag's name may have been an erased link's alone.
                self.erased.insert(row);
            }
        }
        Ok(())
    }

    fn count(&mut self, record: &Record, operation: fn(u64, u64) -> u64) {
        for name in record.groups() {
            self.differences
                .entry(Field::Totals.term(name))
                .or_default()
                .combine(record.share(), operation);
        }
    }
}

impl LayerDraft {
    pub fn add(&mut self, term: Term, row: u32) {
        self.rows.entry(term).or_default().push(row);
    }

    /// In order.
    pub fn into_entries(self) -> Vec<Entry> {
        let plain =
            |(term, rows): (_, RowList)| Entry { term, rows: rows.into(), ..Entry::default() };
        let mut entries = self.values;
        entries.extend(self.rows.into_iter().map(plain));
        entries.sort_unstable_by(|one, other| one.term.cmp(&other.term));
        entries
    }

    fn add_value(&mut self, term: Term, row: u32, value: Vec<u8>) {
        self.values.push(Entry {
            term,
            rows: RowList::from_elem(row, 1).into(),
            value: value.into(),
        });
    }
}
