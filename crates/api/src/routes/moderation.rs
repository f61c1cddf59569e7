//! Abuse reports and the denylist.

pub mod abuse;
pub mod denylist;
