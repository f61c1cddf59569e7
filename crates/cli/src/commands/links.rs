//! Making, finding and changing links.

pub mod edit;
pub mod history;
pub mod link;
pub mod list;
mod password_argument;
pub mod qr;
pub mod shorten;
