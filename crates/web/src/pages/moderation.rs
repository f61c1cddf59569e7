//! Reporting abuse, and what root does about it.

pub mod abuse;
mod denial;
pub mod denylist;
pub mod report;
