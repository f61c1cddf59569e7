//! From summaries to the report on a range of days.

pub mod range;
pub mod report;
pub mod timeline;
