//! The clock, and how long things are kept.

pub mod clock;
pub mod retention;
pub mod staleness;
