//! The archive's files: their names and rows, and how they are listed and replaced.

pub mod bucket;

pub mod listing;
pub mod names;
pub mod place;
pub mod roll;
pub mod row;
pub mod versions;
