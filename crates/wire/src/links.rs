//! Making, reading and changing links.

mod batch;
mod card;
mod history;
mod imported;
mod list;
mod qr;
mod reply;
mod request;
mod routing;
mod tags;

pub use batch::*;
pub use card::*;
pub use history::*;
pub use imported::*;
pub use list::*;
pub use qr::*;
pub use reply::*;
pub use request::*;
pub use routing::*;
pub use tags::*;
