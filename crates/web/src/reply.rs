//! How a request ends.

pub mod done;
pub mod download;
pub mod failure;
pub mod outcome;
