//! Writes a segment from terms that come in order, holding only a partition's worth of them at a time.

use jiff::Timestamp;
use roaring::RoaringBitmap;

use super::Segment;
use super::block::{Entry, Packed, Packer};
use super::rows::Rows;
use super::storage::{BLOCKS_A_PARTITION, BlockId, Blocks};
use crate::Result;
use crate::document::terms::{Field, Term};

/// However scattered they are, so many fit into an item.
const MAX_ROWS_AN_ENTRY: u32 = 32_768;

pub struct SegmentWriter<'a> {
    blocks: &'a Blocks,
    segment: Segment,
    leaves: Packer,
    /// The entries of the next level up, each with its child's last term.
    parents: Vec<(Entry, Term)>,
    unsaved: Vec<(BlockId, Vec<u8>)>,
    next_block: u32,
}

impl<'a> SegmentWriter<'a> {
    pub fn new(blocks: &'a Blocks, id: u64, covered: RoaringBitmap) -> Result<Self> {
        let segment = Segment {
            id,
            leaves: 0,
            cover_leaves: 0,
            root: 0,
            bytes: 0,
            covered_rows: covered.len(),
            live_rows: covered.len(),
            erasures: 0,
            erased_rows: Vec::new(),
            made_at: Timestamp::now().as_second(),
        };
        let leaves = Packer::new(false);
        let mut writer = Self {
            blocks,
            segment,
            leaves,
            parents: Vec::new(),
            unsaved: Vec::new(),
            next_block: 0,
        };
        writer.add(Entry {
            term: Field::Covered.term(""),
            rows: covered.into(),
            ..Entry::default()
        })?;
        writer.segment.cover_leaves = writer.next_block + 1;
        Ok(writer)
    }

    pub fn add(&mut self, mut entry: Entry) -> Result<()> {
        while let Rows::Many(rows) = &mut entry.rows
            && let Some(beyond) = rows.select(MAX_ROWS_AN_ENTRY)
        {
            let mut part = RoaringBitmap::new();
            part.insert_range(rows.min().unwrap_or(0)..beyond);
            part &= &*rows;
            rows.remove_range(..beyond);
            self.add(Entry { term: entry.term.clone(), rows: part.into(), ..Entry::default() })?;
        }
        let full = self.leaves.add(&entry, &entry.term)?;
        self.take(full)
    }

    pub fn has_full_partition(&self) -> bool {
        self.unsaved.len() >= BLOCKS_A_PARTITION as usize
    }

    /// Stores the partitions that are full.
    pub async fn save(&mut self) -> Result<()> {
        while self.has_full_partition() {
            self.blocks.put(self.unsaved.drain(..BLOCKS_A_PARTITION as usize).collect()).await?;
        }
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Segment> {
        let last = self.leaves.finish();
        self.take(last)?;
        self.segment.leaves = self.next_block;
        while self.parents.len() > 1 {
            let mut branches = Packer::new(true);
            for (entry, last_term) in std::mem::take(&mut self.parents) {
                self.take(branches.add(&entry, &last_term)?)?;
            }
            self.take(branches.finish())?;
        }
        self.save().await?;
        self.blocks.put(self.unsaved).await?;
        Ok(Segment { root: self.next_block - 1, ..self.segment })
    }

    fn take(&mut self, block: Option<Packed>) -> Result<()> {
        let Some(block) = block else { return Ok(()) };
        self.parents.push(block.in_parent(self.next_block)?);
        let bytes = block.bytes;
        self.segment.bytes += bytes.len() as u64;
        self.unsaved.push((BlockId { segment: self.segment.id, number: self.next_block }, bytes));
        self.next_block += 1;
        Ok(())
    }
}
