//! One file that holds a whole deployment, whether on AWS or on one machine.
//! `docs/reference/storage.md` has its format.

mod error;
mod file;
mod repair;
mod restore;
mod save;
mod schedule;
mod stack;

use std::path::PathBuf;

pub use error::BackupError;
pub use repair::{Repaired, repair};
pub use restore::{Restored, RestoredWebhooks, restore};
pub use save::{OnDamage, back_up};
pub use schedule::back_up_hourly;

type Result<T, E = BackupError> = std::result::Result<T, E>;

/// Where a deployment keeps its data.
pub enum Place {
    Folder(PathBuf),
    /// By its name in CloudFormation. The account and the region are those of the caller's AWS settings.
    Stack(String),
}
