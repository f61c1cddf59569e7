//! One module for each page, or for a few that belong together.

pub mod abuse;
mod confirm;
pub mod denylist;
pub mod domains;
pub mod downloads;
pub mod edit;
pub mod failure;
pub mod keys;
pub mod link;
pub mod links;
pub mod overview;
pub mod report;
pub mod shorten;
pub mod sign_in;
pub mod switches;
pub mod workspaces;
