//! What counting costs, and that it counts each click once.

mod damage;
mod exactly_once;
mod heads;
mod summary_bounds;
