//! Reports, single clicks, and what goes with them.

#[macro_use]
mod filters;

pub mod clicks;
pub mod conversions;
pub mod misses;
pub mod reports;
pub mod shares;
pub mod utm_presets;
