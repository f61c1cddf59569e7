//! From the cells of one row to a link.

pub mod dates;
mod doubts;
pub mod names;
pub mod old_link;
pub mod password;
mod values;
