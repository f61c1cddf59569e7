//! From the cells of one row to a link.

mod doubts;
mod dub;
mod labels;
pub mod names;
pub mod old_link;
pub mod password;
pub mod redirect;
mod rules;
mod state;
mod target;
