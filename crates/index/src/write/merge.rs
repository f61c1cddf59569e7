//! Makes one segment of several, and chooses which.

use std::collections::VecDeque;
use std::ops::Range;

use roaring::RoaringBitmap;

use super::draft::LayerDraft;
use crate::Result;
use crate::document::terms::Field;
use crate::segment::Segment;
use crate::segment::block::Entry;
use crate::segment::rows::Union;
use crate::segment::storage::{BlockId, Blocks};
use crate::segment::writer::SegmentWriter;
use crate::view::OpenSegment;

/// A refresh merges the segments below this size as it goes. The others are left to upkeep.
pub const SMALL_BYTES: u64 = 256 << 10;
/// On AWS, so much is written in under a minute.
const MAX_BYTES: u64 = 96 << 20;
const MAX_INPUTS: usize = 32;
const LEAVES_AT_ONCE: usize = 16;

/// Reads a segment from its first term to its last.
pub struct Reader<'a> {
    segment: u64,
    unread: Range<u32>,
    /// `None` if all its rows are.
    live: Option<&'a RoaringBitmap>,
    entries: VecDeque<Entry>,
}

/// Which of some segments should be merged, with `new_bytes` more. A segment is written again only when those that
/// are smaller add up to much more, so each term is written a few times in all, and few segments are left.
pub fn due<'a>(
    segments: impl Iterator<Item = &'a Segment>,
    new_bytes: u64,
    must_go: impl Fn(&Segment) -> bool,
) -> Vec<Segment> {
    let mut segments: Vec<_> = segments.collect();
    segments.sort_by_key(|segment| segment.live_bytes());
    let mut smaller = new_bytes;
    let mut tiered = 0;
    for (place, segment) in segments.iter().enumerate().take(MAX_INPUTS) {
        let bytes = segment.live_bytes();
        if 5 * bytes <= 2 * smaller && smaller + bytes <= MAX_BYTES {
            tiered = place + 1;
        }
        smaller += bytes;
    }
    let is_wasteful =
        |segment: &Segment| must_go(segment) || 2 * segment.live_rows < segment.covered_rows;
    let mut total = 0;
    let chosen = segments
        .into_iter()
        .enumerate()
        .filter(|&(place, segment)| place < tiered || is_wasteful(segment));
    let fitting = chosen.take_while(|(_, segment)| {
        let is_first = total == 0;
        total += segment.live_bytes();
        is_first || total <= MAX_BYTES
    });
    fitting.map(|(_, segment)| segment.clone()).collect()
}

/// `None` if it would cover no row.
pub async fn write(
    blocks: &Blocks,
    id: u64,
    inputs: &[&OpenSegment],
    new: LayerDraft,
) -> Result<Option<Segment>> {
    let lives: Vec<_> = inputs.iter().map(|open| &open.live - &new.covered).collect();
    let covered = lives.iter().fold(new.covered.clone(), |all, live| all | live);
    if covered.is_empty() {
        return Ok(None);
    }
    let mut writer = SegmentWriter::new(blocks, id, covered)?;
    let mut readers: Vec<_> =
        inputs.iter().zip(&lives).map(|(open, live)| Reader::new(open, live)).collect();
    readers.push(Reader {
        segment: id,
        unread: 0..0,
        live: None,
        entries: new.into_entries().into(),
    });

    let mut pending = None::<Entry>;
    loop {
        for reader in readers.iter_mut().filter(|reader| reader.entries.is_empty()) {
            reader.fill(blocks).await?;
        }
        let heads = readers.iter_mut().filter(|reader| !reader.entries.is_empty());
        let earliest = heads.min_by(|one, other| one.entries[0].term.cmp(&other.entries[0].term));
        let next = earliest.and_then(|reader| reader.entries.pop_front());
        if let Some((pending, same)) = pending.as_mut().zip(next.as_ref())
            && pending.term == same.term
        {
            let mut rows = Union::default();
            rows.add(&pending.rows);
            rows.add(&same.rows);
            pending.rows = rows.into_rows();
            continue;
        }
        if let Some(complete) = std::mem::replace(&mut pending, next) {
            writer.add(complete)?;
        }
        if pending.is_none() {
            return writer.finish().await.map(Some);
        } else if writer.has_full_partition() {
            writer.save().await?;
        }
    }
}

impl<'a> Reader<'a> {
    pub fn new(open: &OpenSegment, live: &'a RoaringBitmap) -> Self {
        let live = Some(live).filter(|live| live.len() < open.covered.len());
        Self {
            segment: open.segment.id,
            unread: 0..open.segment.leaves,
            live,
            entries: VecDeque::new(),
        }
    }

    pub async fn next(&mut self, blocks: &Blocks) -> Result<Option<Entry>> {
        self.fill(blocks).await?;
        Ok(self.entries.pop_front())
    }

    async fn fill(&mut self, blocks: &Blocks) -> Result<()> {
        while self.entries.is_empty() && !self.unread.is_empty() {
            let segment = self.segment;
            let ids: Vec<_> = self
                .unread
                .by_ref()
                .take(LEAVES_AT_ONCE)
                .map(|number| BlockId { segment, number })
                .collect();
            let covered = Field::Covered.term("");
            let mut entries = blocks.entries(&ids).await?;
            entries.retain_mut(|entry| {
                if let Some(live) = self.live {
                    entry.rows = entry.rows.among(live);
                }
                !entry.rows.is_empty() && entry.term != covered
            });
            self.entries = entries.into();
        }
        Ok(())
    }
}
