//! Abuse reports and the denylist.

mod abuse_reports;
pub mod denylist;
