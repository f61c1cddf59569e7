//! The template, the events, and what happens while AWS misbehaves.

mod connections;
mod emulator;
mod events;
mod failures;
mod log_files;
mod outages;
mod replicas;
mod template;
