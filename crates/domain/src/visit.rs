//! From a visitor's request to a link, and on to where it sends them.

pub mod accept_language;
pub mod agent;
pub mod destination;
pub mod lookup;
pub mod pass;
pub mod scan;
