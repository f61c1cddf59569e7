//! From a click to a report.

mod archive;
mod bots;
mod clicks;
mod closed_days;
mod conversions;
mod counting;
mod data_sets;
mod misses;
mod questions;
mod reports;
mod tables;
mod time_zones;
