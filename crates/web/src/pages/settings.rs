//! Workspaces, with their keys and domains.

pub mod domains;
pub mod keys;
pub mod workspaces;
