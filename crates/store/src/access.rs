//! Who may call, and how often.

mod keys;
pub mod rate_limits;
mod sessions;
mod workspaces;
