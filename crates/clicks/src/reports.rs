//! Reports: the days and filters that are asked for, and adding up summaries or single clicks to answer them.

pub mod builder;
pub mod filters;
mod list;
pub mod range;
pub mod report;
pub mod stretch;
pub mod timeline;
