//! Who may call, and what they did.

pub mod audit;
pub mod keys;
pub mod members;
