//! Moving links in and out.

pub mod export;
mod host_counts;
pub mod import;
mod places;
mod source;
pub mod verify;
