//! Who may do what, and how often.

mod callers;
mod keys;
mod matrix;
mod rate_limits;
