//! How a request ends.

pub mod done;
pub mod failure;
pub mod outcome;
