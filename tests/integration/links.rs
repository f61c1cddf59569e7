//! Making, listing and changing links.

mod bad_input;
mod create;
mod edits;
mod imports;
mod index;
mod listing;
mod many;
mod options;
mod qr;
mod retries;
mod tags;
