//! What the index holds of a link.

pub mod record;
pub mod terms;
pub mod words;
