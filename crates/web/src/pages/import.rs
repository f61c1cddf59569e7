//! Importing a file: a dry run, the import, its failed rows, and taking it back.
//!
//! The server keeps nothing between the steps. The page carries the file and how far the work has come,
//! so a step fits in one of Lambda's requests, and no password in a file is ever stored in clear.

mod choices;
mod job;
mod kept_file;
mod packed;
mod pickers;
pub mod undo;
pub mod upload;
mod wording;
