//! Reports and single clicks.

pub mod clicks;
pub mod conversions;
pub mod misses;
pub mod reports;
pub mod shares;
pub mod utm_presets;
