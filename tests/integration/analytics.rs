//! From a click to a report.

mod archive;
mod bots;
mod clicks;
mod closed_days;
mod damage;
mod data_sets;
mod exactly_once;
mod heads;
mod misses;
mod reports;
mod summary_bounds;
mod tables;
mod time_zones;
