//! Clicks: in sum, and one by one.

mod chart;
pub mod clicks;
pub mod misses;
pub mod stats;
