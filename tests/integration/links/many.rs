//! Many links at once.

mod batch;
mod bulk_edits;
mod one_off;
