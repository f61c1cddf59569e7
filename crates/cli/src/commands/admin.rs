//! Keys, domains and moderation.

pub mod abuse;
pub mod denylist;
mod domain_settings;
pub mod domains;
pub mod keys;
pub mod workspaces;
