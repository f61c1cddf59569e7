//! Who may call, how often, and what they did.

mod audit;
mod grants;
mod handovers;
pub mod key_use;
mod keys;
mod members;
mod people;
pub mod rate_limits;
mod sessions;
mod shares;
mod workspaces;
