//! Clicks: in sum, and one by one.

mod chart;
pub mod clicks;
pub mod conversions;
mod filters;
pub mod misses;
mod resume_file;
pub mod shares;
pub mod stats;
pub mod utm_presets;
