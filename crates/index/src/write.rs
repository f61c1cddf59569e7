//! Keeping the index up to date.

mod build;
mod draft;
mod job;
pub mod merge;
mod patch;
mod refresh;
mod upkeep;

/// How many changed links make one segment. It bounds a writer's memory.
const BATCH_LINKS: usize = 8_192;
