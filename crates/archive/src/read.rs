//! Reads rows, each once, whichever files hold them and while those are being packed.

mod count;
pub mod filter;
mod open;
pub mod page;
pub mod position;
pub mod scan;
mod sorter;
