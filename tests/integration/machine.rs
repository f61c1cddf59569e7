//! `linnet serve`, with its data folder and its click log.

mod backups;
mod click_log;
mod clock;
mod connections;
mod conversion;
mod countries;
mod data_folder;
#[cfg(target_os = "linux")]
mod durability;
mod monitoring;
mod privacy;
mod starting;
