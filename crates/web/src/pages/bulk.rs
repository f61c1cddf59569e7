//! Changing and exporting many links at once.

pub mod action;
pub mod change;
pub mod export;
mod progress;
pub mod qr_codes;
pub mod selection;
pub mod sheet;
pub mod tags;
