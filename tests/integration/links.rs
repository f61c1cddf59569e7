//! Making, listing and changing links.

mod bad_input;
mod batch;
mod bulk_edits;
mod create;
mod edits;
mod imports;
mod index;
mod listing;
mod one_off;
mod options;
mod qr;
mod retries;
mod tags;
