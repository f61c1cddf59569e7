use std::error::Error;
use std::io;
use std::path::{Path, PathBuf};

use linnet_archive::ArchiveError;
use linnet_server::DataFolderError;
use linnet_settings::SettingError;
use linnet_store::StoreError;
use linnet_store::backend::Key;

pub type Cause = Box<dyn Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("{0} is not a Linnet backup")]
    Foreign(PathBuf),
    #[error("{0} was made by a newer Linnet")]
    Newer(PathBuf),
    #[error("{0} has been cut short or altered, so nothing was restored")]
    Altered(PathBuf),
    #[error("{0} exists and is not a Linnet backup, so it was not overwritten")]
    InTheWay(PathBuf),
    #[error(
        "the data is damaged, so no backup was written or replaced: {0}. To save it as it is, add --even-if-damaged and name a new file"
    )]
    Damaged(String),
    #[error("the data is damaged, so it may not replace the backup {0}; name a new file")]
    WouldReplace(PathBuf),
    #[error("cannot read {0}")]
    Unreadable(PathBuf, #[source] Cause),
    #[error("cannot write {0}")]
    Unwritable(PathBuf, #[source] Cause),
    #[error("cannot use the stack {0}")]
    Stack(String, #[source] Cause),
    #[error("the stack {0} has data, and a restore overwrites nothing; deploy a new stack")]
    StackNotEmpty(String),
    #[error("the item {0} was written by someone else during the restore, and was not overwritten")]
    Taken(Key),
    #[error("the clicks that were waiting could not be counted")]
    Counting(#[source] Cause),
    #[error(transparent)]
    Folder(#[from] DataFolderError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    Setting(#[from] SettingError),
}

pub fn unreadable<E: Into<Cause>>(path: &Path) -> impl Fn(E) -> BackupError {
    move |error| BackupError::Unreadable(path.to_owned(), error.into())
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> BackupError {
    move |error| BackupError::Unwritable(path.to_owned(), error.into())
}
