//! A workspace's segments at one moment, read as one. They are searched side by side, a level at a time, so a
//! look-up takes as many round trips as the deepest of them has levels.

mod ordered;

use std::sync::Arc;

use foldhash::HashMap;
use roaring::RoaringBitmap;

use crate::Result;
use crate::document::record::Record;
use crate::document::terms::{Field, Layer, Span, Term, exactly};
use crate::manifest::Manifest;
use crate::segment::Segment;
use crate::segment::block::{Block, Entry};
use crate::segment::rows::{Union, union};
use crate::segment::storage::{BlockId, Blocks, Caching};

/// As many as DynamoDB reads in one call.
const BLOCKS_AT_ONCE: usize = 100;
/// Nobody waits for bulk work, so it takes less memory in place of less time.
const BULK_BLOCKS_AT_ONCE: usize = 25;

pub struct View<'a> {
    blocks: &'a Blocks,
    layers: [Vec<OpenSegment>; 2],
    caching: Caching,
}

pub struct OpenSegment {
    pub segment: Segment,
    root: Arc<Block>,
    pub covered: RoaringBitmap,
    /// What it says of other rows is out of date.
    pub live: RoaringBitmap,
}

impl<'a> View<'a> {
    pub async fn open(blocks: &'a Blocks, manifest: &Manifest) -> Result<Self> {
        Self::open_with(blocks, manifest, Caching::Keep).await
    }

    pub async fn open_with(
        blocks: &'a Blocks,
        manifest: &Manifest,
        caching: Caching,
    ) -> Result<Self> {
        let newest_first = |layer| manifest.segments(layer).iter().rev();
        let needed = Layer::ALL.into_iter().flat_map(newest_first).flat_map(|segment| {
            let numbers = [segment.root].into_iter().chain(0..segment.cover_leaves);
            numbers.map(|number| BlockId { segment: segment.id, number })
        });
        let needed: Vec<_> = needed.collect();
        let read = blocks.get(&needed, caching).await?;

        let mut rest = read.as_slice();
        let layers = Layer::ALL.map(|layer| {
            let mut overridden = RoaringBitmap::new();
            let open = |segment: &Segment| {
                let own;
                (own, rest) = rest.split_at(1 + segment.cover_leaves as usize);
                let covered = covered_rows(&own[1..]);
                let live = &covered - &overridden;
                overridden |= &covered;
                OpenSegment { segment: segment.clone(), root: own[0].clone(), covered, live }
            };
            newest_first(layer).map(open).collect()
        });
        Ok(Self { blocks, layers, caching })
    }

    pub fn segments(&self, layer: Layer) -> &[OpenSegment] {
        &self.layers[layer as usize]
    }

    /// Those that have a term in any of the spans, which are in order and apart.
    pub async fn rows(&self, layer: Layer, spans: &[Span]) -> Result<RoaringBitmap> {
        let segments = self.segments(layer);
        let mut unions: Vec<_> = segments.iter().map(|_| Union::default()).collect();
        let add = |segment: usize, entry: &Entry| unions[segment].add(&entry.rows);
        self.search(layer, &vec![spans; segments.len()], true, add).await?;
        let live =
            unions.into_iter().zip(segments).map(|(rows, open)| rows.into_bitmap() & &open.live);
        Ok(live.fold(RoaringBitmap::new(), |all, rows| all | rows))
    }

    /// The row and the value of each of some terms, which are in order, and have one row each.
    pub async fn look_up<'t>(
        &self,
        layer: Layer,
        terms: impl Iterator<Item = &'t Term>,
    ) -> Result<HashMap<Term, (u32, Box<[u8]>)>> {
        let spans: Vec<_> = terms.cloned().map(exactly).collect();
        let segments = self.segments(layer);
        let mut found = HashMap::default();
        let add = |segment: usize, entry: &Entry| {
            if let Some(row) = entry.rows.among(&segments[segment].live).first() {
                found.insert(entry.term.clone(), (row, entry.value.clone()));
            }
        };
        self.search(layer, &vec![&*spans; segments.len()], false, add).await?;
        Ok(found)
    }

    pub async fn records(&self, rows: &RoaringBitmap) -> Result<HashMap<u32, Record>> {
        let span = |row: u32| exactly(Field::Record.number(row.into()));
        let own_spans = |open: &OpenSegment| (rows & &open.live).iter().map(span).collect();
        let spans: Vec<Vec<_>> = self.segments(Layer::Counts).iter().map(own_spans).collect();
        let spans: Vec<_> = spans.iter().map(Vec::as_slice).collect();
        let mut records = Vec::new();
        let add = |_, entry: &Entry| {
            records.extend(
                entry.rows.first().map(|row| Ok((row, postcard::from_bytes(&entry.value)?))),
            );
        };
        self.search(Layer::Counts, &spans, false, add).await?;
        records.into_iter().collect()
    }

    /// Hands over the entries in each segment's spans. With `takes_branches`, a branch's entry stands for all that
    /// is below it, where it can.
    async fn search(
        &self,
        layer: Layer,
        spans: &[&[Span]],
        takes_branches: bool,
        mut take: impl FnMut(usize, &Entry),
    ) -> Result<()> {
        let segments = self.segments(layer);
        let mut read = self.roots(layer);
        let mut unread = Vec::new();
        while !read.is_empty() {
            for (segment, block) in read {
                for span in block.narrow(spans[segment]) {
                    for place in block.within(span) {
                        let entry = &block.entries[place];
                        let is_whole = |last: &Term| span.start <= entry.term && *last < span.end;
                        match block.children.get(place) {
                            Some(child)
                                if !takes_branches
                                    || entry.rows.is_empty()
                                    || !is_whole(&child.last_term) =>
                            {
                                unread.push((segment, child.block));
                            }
                            _ => take(segment, entry),
                        }
                    }
                }
            }
            unread.dedup();
            let at_once =
                if self.caching == Caching::Keep { BLOCKS_AT_ONCE } else { BULK_BLOCKS_AT_ONCE };
            let next = unread.split_off(unread.len().saturating_sub(at_once));
            read = self.read(segments, next).await?;
        }
        Ok(())
    }

    fn roots(&self, layer: Layer) -> Vec<(usize, Arc<Block>)> {
        self.segments(layer).iter().map(|open| open.root.clone()).enumerate().collect()
    }

    async fn read(
        &self,
        segments: &[OpenSegment],
        places: Vec<(usize, u32)>,
    ) -> Result<Vec<(usize, Arc<Block>)>> {
        let id = |&(segment, number): &(usize, u32)| BlockId {
            segment: segments[segment].segment.id,
            number,
        };
        let ids: Vec<_> = places.iter().map(id).collect();
        let blocks = self.blocks.get(&ids, self.caching).await?;
        Ok(places.into_iter().map(|(segment, _)| segment).zip(blocks).collect())
    }
}

fn covered_rows(leaves: &[Arc<Block>]) -> RoaringBitmap {
    let term = Field::Covered.term("");
    let entries = leaves.iter().flat_map(|leaf| &leaf.entries);
    union(entries.take_while(|entry| entry.term == term).map(|entry| &entry.rows))
}
