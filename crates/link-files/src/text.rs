//! From bytes to lines and cells, and back.

pub mod cells;
pub mod decoded;
pub mod lines;
pub mod preview;
pub mod spreadsheet;
