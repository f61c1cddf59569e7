//! Reporting abuse, and what root does about it.

pub mod abuse;
pub mod denylist;
pub mod report;
