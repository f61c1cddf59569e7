//! Making, finding and changing links.

pub mod edit;
pub mod history;
mod json_argument;
pub mod link;
pub mod list;
pub mod qr;
pub mod shorten;
