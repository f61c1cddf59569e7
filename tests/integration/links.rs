//! Making, listing and changing links.

mod bad_input;
mod batch;
mod create;
mod edits;
mod listing;
mod qr;
mod retries;
