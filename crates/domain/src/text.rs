//! Small kinds of text that several subjects share.

pub mod color;
pub mod random_text;
