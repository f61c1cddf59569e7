//! The template, the events, and what happens while AWS misbehaves.

mod events;
mod failures;
mod outages;
mod template;
