//! How far the clicks from a stream or from log files have been taken in.

pub mod checkpoints;
pub mod drain;
pub mod log_delivery;
pub mod log_queue;
