//! A workspace can link only one SQLite. Without this, dynoxide would hold Linnet to its own old one.

pub use newer::*;
