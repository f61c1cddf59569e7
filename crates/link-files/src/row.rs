//! From the cells of one row to a link.

pub mod dates;
mod doubts;
mod labels;
pub mod names;
pub mod old_link;
pub mod password;
mod rules;
pub mod state;
mod target;
pub mod values;
