//! A workspace's clicks, on a page and as files.

pub mod downloads;
pub mod misses;
pub mod overview;
pub mod shared;
pub mod shares;
