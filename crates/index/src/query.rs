//! Answering questions.

pub mod export;
pub mod filter;
pub mod list;
mod selection;
pub mod sort;
mod totals;
