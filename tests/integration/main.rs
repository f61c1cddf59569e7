//! Linnet's behaviour, through the real handlers and the embedded engines.

#![expect(clippy::unwrap_used, reason = "a test helper fails by panicking")]

mod access;
mod access_matrix;
mod archive;
mod bad_input;
mod batch;
mod bots;
mod caching;
mod cli;
mod clicks;
mod connections;
mod create;
mod dashboard;
mod data_fixtures;
mod data_sets;
mod denylist;
mod domains;
mod edits;
mod events;
mod exactly_once;
mod failures;
mod fuzzed;
mod keys;
mod listing;
mod openapi;
mod outages;
mod privacy;
mod qr;
mod rate_limits;
mod reports;
mod retries;
mod routing;
mod serve;
mod store;
mod summary_bounds;
mod support;
mod takedown;
mod template;
mod visits;
