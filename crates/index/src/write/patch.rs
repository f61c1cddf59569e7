//! Takes a few erased rows out of a large segment, by writing only the blocks that hold them.
//!
//! The tree keeps its shape, and every block stays true of the live rows. So a reader may meet any mix of old and
//! new blocks. Children are written before their parents, so a patch that was cut off can be repeated.

use roaring::RoaringBitmap;

use crate::Result;
use crate::document::terms::{Field, Term};
use crate::segment::Segment;
use crate::segment::block::{Block, Entry, Packed, Packer};
use crate::segment::rows::union;
use crate::segment::storage::{BlockId, Blocks};

pub async fn remove_erased(blocks: &Blocks, segment: &Segment) -> Result<()> {
    let erased = segment.erased_rows.iter().collect();
    patch(blocks, BlockId { segment: segment.id, number: segment.root }, &erased).await.map(drop)
}

/// Returns the block as it is now, unless nothing is left of it.
async fn patch(blocks: &Blocks, id: BlockId, erased: &RoaringBitmap) -> Result<Option<Packed>> {
    let stored = blocks.stored_bytes(id).await?;
    let Block { entries, children } = Block::decode(&stored)?;
    let is_branch = !children.is_empty();
    let mut children = children.into_iter();
    let mut kept = Vec::with_capacity(entries.len());
    for entry in entries {
        match children.next() {
            // A branch leaves out the rows of a child that has many.
            Some(child) if entry.rows.is_empty() || entry.rows.meets(erased) => {
                let patched =
                    Box::pin(patch(blocks, BlockId { number: child.block, ..id }, erased));
                kept.extend(patched.await?.map(|block| block.in_parent(child.block)).transpose()?);
            }
            Some(child) => kept.push((entry, child.last_term)),
            None => kept.extend(without(entry, erased)),
        }
    }
    let block = Packer::pack_all(is_branch, &kept)?;
    let bytes = block.as_ref().map_or(Block::EMPTY.as_slice(), |block| &block.bytes);
    if bytes != stored {
        blocks.put(vec![(id, bytes.to_vec())]).await?;
    }
    Ok(block)
}

/// The segment goes on covering the rows, so that it still hides what older ones have of them.
fn without(mut entry: Entry, erased: &RoaringBitmap) -> Option<(Entry, Term)> {
    if entry.rows.meets(erased) && entry.term != Field::Covered.term("") {
        entry.rows = (union([&entry.rows].into_iter()) - erased).into();
    }
    let term = entry.term.clone();
    (!entry.rows.is_empty()).then_some((entry, term))
}
