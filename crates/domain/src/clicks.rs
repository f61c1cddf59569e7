//! Clicks: how they are logged, numbered and summed up.

pub mod calendar;
pub mod campaign;
pub mod checkpoints;
pub mod head;
pub mod log_line;
pub mod stream_position;
pub mod summary;
pub mod tag_renames;
pub mod visitor_hash;
