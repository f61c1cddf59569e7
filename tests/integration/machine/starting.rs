//! What a start reads and decides.

mod exposure;
mod secret_files;
mod serve;
