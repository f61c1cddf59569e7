//! Reports and single clicks.

pub mod clicks;
pub mod misses;
pub mod reports;
