//! Work on files that have been written: packing, expiring and erasing.

pub mod erase;
pub mod leftovers;
pub mod pack;
pub mod tidy;
