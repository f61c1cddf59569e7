//! Workspaces, with their keys and domains.

pub mod default_domain;
pub mod domain_switches;
pub mod domains;
pub mod keys;
pub mod time_zone;
pub mod workspaces;
