//! What the operator holds against links.

mod abuse_reports;
pub mod denylist;
