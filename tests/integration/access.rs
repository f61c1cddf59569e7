//! Who may do what, and how often.

mod assistants;
mod audit;
mod callers;
mod key_life;
mod keys;
mod leaving;
mod matrix;
mod members;
mod other_origins;
mod rate_limits;
mod sign_on;
