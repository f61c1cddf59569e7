//! How a request ends.

pub mod done;
pub mod download;
pub mod failure;
pub mod outcome;

pub use done::Done;
pub use failure::Failure;
pub use outcome::{Outcome, render};
