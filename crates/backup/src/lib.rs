//! One file that holds a whole deployment, whether on AWS or on one machine.
//! `docs/reference/storage.md` has its format.

mod check;
mod error;
mod file;
mod restore;
mod save;
mod stack;

use std::path::PathBuf;

use linnet_store::backend::{Item, Table};
use linnet_store::is_link;
use serde::Serialize;

pub use check::{Checked, check};
pub use error::BackupError;
pub use restore::{Restored, RestoredWebhooks, restore};
pub use save::{OnDamage, back_up};

type Result<T, E = BackupError> = std::result::Result<T, E>;

/// Where a deployment keeps its data.
pub enum Place {
    Folder(PathBuf),
    /// By its name in CloudFormation. The account and the region are those of the caller's AWS settings.
    Stack(String),
}

/// How much has been gone through.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub links: u64,
    /// Of all tables, links included.
    pub items: u64,
    pub archive_files: u64,
}

impl Tally {
    fn add_items(&mut self, table: Table, items: &[Item]) {
        self.items += items.len() as u64;
        self.links += items.iter().filter(|item| is_link(table, &item.key)).count() as u64;
    }
}
