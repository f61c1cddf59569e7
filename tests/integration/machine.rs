//! `linnet serve`, with its data folder and its click log.

mod click_log;
mod connections;
mod conversion;
mod data_folder;
#[cfg(target_os = "linux")]
mod durability;
mod privacy;
mod serve;
