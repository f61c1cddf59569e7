//! Single clicks, as opposed to their sums.

pub mod archived;
pub mod labels;
pub mod past_visits;
pub mod resume;
