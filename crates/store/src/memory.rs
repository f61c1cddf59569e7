//! What one process remembers between calls.

pub mod noted;
pub mod versions;
