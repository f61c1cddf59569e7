//! Making, finding, changing and stopping links.

pub mod bookmarklet;
pub mod criteria;
pub mod edit;
pub mod health;
mod history;
pub mod link;
pub mod list;
pub mod moving;
pub mod preview;
pub mod shorten;
pub mod switches;
