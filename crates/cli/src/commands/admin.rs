//! Keys, domains and moderation.

pub mod abuse;
pub mod denylist;
pub mod domains;
pub mod keys;
pub mod workspaces;
