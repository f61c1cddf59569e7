//! Making, finding and changing links.

pub mod edit;
mod json_argument;
pub mod link;
pub mod list;
pub mod qr;
pub mod shorten;
