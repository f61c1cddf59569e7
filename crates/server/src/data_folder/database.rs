//! The two backends that a data folder can hold its tables in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::BoxError;
use jiff::Timestamp;
use linnet_engines::Engines;
use linnet_store::{Backend, StoreError};
use linnet_store_sqlite::{OpenError, Sqlite};
use serde::{Deserialize, Serialize};

use super::{DataFolderError, unusable};

const ENGINES_FILE: &str = "tables.sqlite";
const TABLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BackendKind {
    Sqlite,
    /// The embedded DynamoDB: what `--engines` needs, and what 0.1.0 always used.
    Engines,
}

#[derive(Clone)]
pub enum Database {
    Sqlite(Arc<Sqlite>),
    Engines(Engines),
}

impl BackendKind {
    pub(super) fn other(self) -> Self {
        match self {
            Self::Sqlite => Self::Engines,
            Self::Engines => Self::Sqlite,
        }
    }

    /// The main ones. While one is open, SQLite keeps two more beside it.
    pub(super) fn files(self, folder: &Path) -> Vec<PathBuf> {
        match self {
            Self::Sqlite => Sqlite::files(folder).collect(),
            Self::Engines => vec![folder.join(ENGINES_FILE)],
        }
    }
}

impl Database {
    /// Makes whatever is missing of it.
    pub(super) async fn create(kind: BackendKind, folder: &Path) -> Result<Self, DataFolderError> {
        if kind == BackendKind::Sqlite {
            return Ok(Self::Sqlite(Arc::new(Sqlite::create(folder)?)));
        }
        let file = folder.join(ENGINES_FILE);
        let engines = Engines::open(&file).map_err(unusable(&file))?;
        Engines::backend(&engines.sdk()).create_tables().await.map_err(unusable(&file))?;
        Ok(Self::Engines(engines))
    }

    /// Refuses one that is missing or empty, which would otherwise pass for new.
    pub(super) async fn open(kind: BackendKind, folder: &Path) -> Result<Self, DataFolderError> {
        if kind == BackendKind::Sqlite {
            return Ok(Self::Sqlite(Arc::new(Sqlite::open(folder)?)));
        }
        let file = folder.join(ENGINES_FILE);
        linnet_store_sqlite::require_content(&file)?;
        let engines = Engines::open(&file).map_err(unusable(&file))?;
        if engines.table_count().await.map_err(unusable(&file))? < TABLES {
            return Err(DataFolderError::Damaged(file));
        }
        Ok(Self::Engines(engines))
    }

    pub fn backend(&self) -> Arc<dyn Backend> {
        match self {
            Self::Sqlite(sqlite) => sqlite.clone(),
            Self::Engines(engines) => Arc::new(Engines::backend(&engines.sdk())),
        }
    }

    /// Deletes the items whose TTL has passed, and returns how many.
    pub async fn sweep(&self, now: Timestamp) -> Result<usize, BoxError> {
        match self {
            Self::Sqlite(sqlite) => Ok(sqlite.sweep(now).await?),
            Self::Engines(engines) => engines.sweep_ttl().await,
        }
    }

    /// See [`Sqlite::finish_erasures`]. The engines are for development, and promise nothing of the kind.
    pub async fn finish_erasures(&self) -> Result<(), BoxError> {
        match self {
            Self::Sqlite(sqlite) => Ok(sqlite.finish_erasures().await?),
            Self::Engines(_) => Ok(()),
        }
    }

    /// Leaves everything in the main files.
    pub async fn close(&self) -> Result<(), StoreError> {
        match self {
            Self::Sqlite(sqlite) => sqlite.close().await?,
            Self::Engines(engines) => engines.close().await,
        }
        Ok(())
    }
}

impl From<OpenError> for DataFolderError {
    fn from(error: OpenError) -> Self {
        match error {
            OpenError::Missing(file) => Self::Missing(file),
            OpenError::Foreign(file) => Self::Damaged(file),
            OpenError::Newer(file) => Self::Newer(file),
            OpenError::Failed(file, cause) => Self::Unusable(file, cause),
        }
    }
}
