//! A file's contents. Parquet keeps each column of some rows, a *row group*, apart, so a reader fetches only what it needs.

mod block;
mod columns;
mod footer;
mod json_lines;
mod part;
mod writer;

use std::io;

use bytes::Bytes;
use jiff::civil::Date;
use strum::VariantArray;

pub use block::{Block, Labels};
pub use columns::{Column, TAG_SEPARATOR};
pub use footer::{Footer, Span};
pub use json_lines::as_parquet;
pub use part::Part;
pub use writer::FileWriter;

use crate::Row;

/// Every row of a whole file, of either format.
pub fn read_all(day: Date, contents: Bytes) -> io::Result<Vec<Block>> {
    let whole = Part { start: 0, bytes: as_parquet(contents)? };
    let footer = Footer::read(day, &whole, None)?;
    // The other columns are for other programs.
    let others = &Column::VARIANTS[Column::OF_A_ROW.len()..];
    (0..footer.row_groups()).try_for_each(|group| footer.verify(group, &whole, others))?;
    (0..footer.row_groups())
        .map(|group| footer.decode(group, whole.clone(), Column::OF_A_ROW))
        .collect()
}

/// The file with only some of its rows, and how many those are.
pub fn retain(
    blocks: &[Block],
    mut is_kept: impl FnMut(&Row<'_>) -> bool,
) -> io::Result<(Vec<u8>, usize)> {
    let mut file = FileWriter::new()?;
    for row in blocks.iter().flat_map(Block::rows) {
        let row = row?;
        if is_kept(&row) {
            file.add(&row)?;
        }
    }
    let rows = file.rows();
    Ok((file.finish()?, rows))
}
