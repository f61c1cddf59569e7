//! Making, finding and changing links.

pub mod bulk;
pub mod edit;
pub mod history;
pub mod link;
pub mod list;
mod options;
mod password_argument;
pub mod qr;
pub mod selection;
pub mod shorten;
pub mod tags;
