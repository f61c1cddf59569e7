//! An import, apart from its I/O: rows become batches of requests, and replies become outcomes.
//!
//! The command line sends the batches over HTTP, and the dashboard hands them to the use case.
//!
//! Unless it is an update it overwrites nothing, so running it again is how it resumes.

mod batches;
mod outcome;
mod places;
mod plan;
mod repeats;
mod request;
mod tally;
mod update;

pub use batches::{Batch, Batcher};
pub use outcome::{Answered, Outcome, Verdict, host_of};
pub use places::{Claim, Places};
pub use plan::{Entry, Planner, Settings};
pub use request::unmet_options;
pub use tally::{HOPELESS, HostCount, HostCounts, Tally};
