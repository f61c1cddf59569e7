//! Which column holds which field, and how a sheet is laid out.

pub mod columns;
pub mod detect;
pub mod field;
mod headerless;
pub mod restrictions;
pub mod tool;

use std::sync::Arc;

use linnet_domain::Target;

use crate::text::cells::{is_blank, split};
use columns::Columns;
use field::Field;

pub enum Layout {
    /// One URL on each line, commas and all.
    List,
    Table {
        delimiter: char,
        columns: Arc<Columns>,
    },
}

/// Whether it has a target in its place, and something beside it.
pub fn is_row(line: &str, columns: &Columns, delimiter: char) -> bool {
    let cells = split(line, delimiter).unwrap_or_default();
    let target = columns.place(Field::Url).and_then(|place| cells.get(place));
    target.is_some_and(|cell| is_address(cell))
        && cells.iter().filter(|cell| !is_blank(cell)).count() > 1
}

pub fn is_address(cell: &str) -> bool {
    let cell = cell.trim();
    !cell.contains(char::is_whitespace) && cell.contains('/') && cell.parse::<Target>().is_ok()
}
