//! What a request tells about its visitor.

pub mod bots;
pub mod referrer;
pub mod software;
