//! Moving links in and out.

pub mod export;
pub mod import;
mod old_service;
mod places;
mod source;
pub mod verify;

pub use old_service::SOURCE_KEY_VARIABLE;
