//! Linnet on one machine: the same handlers and counting as on AWS, over SQLite and a click log.

mod background;
mod counter;
mod countries;
mod data_folder;
mod front_door;
mod functions;
mod listener;
mod monitor;
mod options;
mod proxies;
pub mod routes;
mod server;
mod start_message;

pub use background::count_clicks;
pub use counter::{Counted, Counter};
pub use countries::Countries;
pub use data_folder::{
    Checked, DataFolder, DataFolderError, Fault, FolderSnapshot, Progress, Salvaged, Tally,
};
pub use functions::{Functions, Wiring};
pub use monitor::Monitor;
pub use options::{BackupPlace, DataOption, LogFormat, Options};
pub use proxies::TrustedProxies;
pub use server::{RunningServer, ServerError};
