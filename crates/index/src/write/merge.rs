//! Makes one segment of several, and chooses which.

use std::collections::VecDeque;
use std::ops::Range;

use roaring::RoaringBitmap;

use super::draft::LayerDraft;
use crate::Result;
use crate::document::terms::{Field, Term};
use crate::segment::Segment;
use crate::segment::block::Entry;
use crate::segment::rows::Union;
use crate::segment::storage::{BlockId, Blocks, Leaves};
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
    fetched: Leaves,
    entries: VecDeque<Entry>,
}

/// Reads several segments as one. Each reader has an entry at hand, and the one with the earliest is last.
struct Queue<'a>(Vec<Reader<'a>>);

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
    let mut queue = Queue(Vec::new());
    for (open, live) in inputs.iter().zip(&lives) {
        queue.add(Reader::new(open, live), blocks).await?;
    }
    let entries = new.into_entries().into();
    queue
        .add(
            Reader { segment: id, unread: 0..0, live: None, fetched: Leaves::default(), entries },
            blocks,
        )
        .await?;

    while let Some(mut entry) = queue.next(blocks).await? {
        if queue.next_term() == Some(&entry.term) {
            let mut rows = Union::default();
            rows.add(&entry.rows);
            while queue.next_term() == Some(&entry.term)
                && let Some(same) = queue.next(blocks).await?
            {
                rows.add(&same.rows);
            }
            entry.rows = rows.into_rows();
        }
        writer.add(entry)?;
        if writer.has_full_partition() {
            writer.save().await?;
        }
    }
    writer.finish().await.map(Some)
}

impl<'a> Queue<'a> {
    async fn add(&mut self, mut reader: Reader<'a>, blocks: &Blocks) -> Result<()> {
        if reader.entries.is_empty() {
            Box::pin(reader.fill(blocks)).await?;
        }
        if let Some(Entry { term, .. }) = reader.entries.front() {
            let place = self.0.partition_point(|other| other.entries[0].term > *term);
            self.0.insert(place, reader);
        }
        Ok(())
    }

    fn next_term(&self) -> Option<&Term> {
        self.0.last().map(|reader| &reader.entries[0].term)
    }

    async fn next(&mut self, blocks: &Blocks) -> Result<Option<Entry>> {
        let Some(mut reader) = self.0.pop() else { return Ok(None) };
        let entry = reader.entries.pop_front();
        self.add(reader, blocks).await?;
        Ok(entry)
    }
}

impl<'a> Reader<'a> {
    pub fn new(open: &OpenSegment, live: &'a RoaringBitmap) -> Self {
        let live = Some(live).filter(|live| live.len() < open.covered.len());
        Self {
            segment: open.segment.id,
            unread: 0..open.segment.leaves,
            live,
            fetched: Leaves::default(),
            entries: VecDeque::new(),
        }
    }

    pub async fn next(&mut self, blocks: &Blocks) -> Result<Option<Entry>> {
        self.fill(blocks).await?;
        Ok(self.entries.pop_front())
    }

    async fn fill(&mut self, blocks: &Blocks) -> Result<()> {
        while self.entries.is_empty() {
            let Some(mut entries) = self.fetched.next().transpose()? else {
                if self.unread.is_empty() {
                    break;
                }
                let segment = self.segment;
                let numbers = self.unread.by_ref().take(LEAVES_AT_ONCE);
                let ids: Vec<_> = numbers.map(|number| BlockId { segment, number }).collect();
                self.fetched = blocks.leaves(&ids).await?;
                continue;
            };
            let covered = Field::Covered.term("");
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
