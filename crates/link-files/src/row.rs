//! From the cells of one row to a link.

mod doubts;
mod labels;
pub mod names;
pub mod old_link;
pub mod password;
mod rules;
mod state;
mod target;
