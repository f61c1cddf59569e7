//! Reports of abuse, blocks and the denylist.

mod denylist;
mod reports;
mod takedown;
