//! Reports of abuse, blocks and the denylist.

mod denylist;
mod takedown;
