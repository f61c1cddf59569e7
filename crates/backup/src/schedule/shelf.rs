//! The folder or the bucket in which a server's backups are kept.

use std::fs::{self, DirBuilder, File};
use std::io::Read;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use linnet_server::BackupPlace;
use object_store::aws::AmazonS3;
use object_store::path::Path as ObjectPath;
use object_store::{ObjectStore, ObjectStoreExt};
use tempfile::TempDir;

use crate::error::{Cause, unwritable};
use crate::stack::{callers_settings, open_bucket};

/// An upload may have 10,000 parts.
const PART_BYTES: u64 = 16 << 20;

pub enum Shelf {
    Folder(PathBuf),
    Bucket { bucket: AmazonS3, prefix: ObjectPath, drafts: TempDir },
}

impl Shelf {
    pub async fn open(place: &BackupPlace) -> Result<Self, Cause> {
        Ok(match place {
            BackupPlace::Folder(path) => {
                DirBuilder::new()
                    .recursive(true)
                    .mode(0o700)
                    .create(path)
                    .map_err(unwritable(path))?;
                Self::Folder(path.clone())
            }
            BackupPlace::Bucket { name, prefix } => Self::Bucket {
                bucket: open_bucket(&callers_settings().await?, name)?,
                prefix: ObjectPath::parse(prefix)?,
                drafts: TempDir::with_prefix("linnet-backup-")?,
            },
        })
    }

    /// Where to write a backup before it is added. Nothing is there.
    pub fn draft(&self, series: &str) -> PathBuf {
        let folder = match self {
            Self::Folder(path) => path,
            Self::Bucket { drafts, .. } => drafts.path(),
        };
        let draft = folder.join(format!("{series}.draft"));
        fs::remove_file(&draft).ok();
        draft
    }

    /// It is there whole, or not at all.
    pub async fn add(&self, draft: &Path, name: &str) -> Result<(), Cause> {
        match self {
            Self::Folder(path) => {
                fs::rename(draft, path.join(name))?;
                Ok(File::open(path)?.sync_all()?)
            }
            Self::Bucket { bucket, prefix, .. } => {
                upload(bucket, &prefix.clone().join(name), &File::open(draft)?).await
            }
        }
    }

    pub async fn names(&self) -> Result<Vec<String>, Cause> {
        match self {
            Self::Folder(path) => fs::read_dir(path)?
                .map(|entry| Ok(entry?.file_name().display().to_string()))
                .collect(),
            Self::Bucket { bucket, prefix, .. } => {
                let files = bucket.list_with_delimiter(Some(prefix)).await?.objects;
                Ok(files
                    .iter()
                    .filter_map(|file| file.location.filename())
                    .map(str::to_owned)
                    .collect())
            }
        }
    }

    pub async fn remove(&self, name: &str) -> Result<(), Cause> {
        match self {
            Self::Folder(path) => Ok(fs::remove_file(path.join(name))?),
            Self::Bucket { bucket, prefix, .. } => {
                Ok(bucket.delete(&prefix.clone().join(name)).await?)
            }
        }
    }
}

async fn upload(bucket: &AmazonS3, name: &ObjectPath, file: &File) -> Result<(), Cause> {
    let next_part = || {
        let mut part = Vec::new();
        file.take(PART_BYTES).read_to_end(&mut part).map(|_| part)
    };
    let parts = file.metadata()?.len().div_ceil(PART_BYTES);
    if parts == 1 {
        return Ok(bucket.put(name, next_part()?.into()).await.map(drop)?);
    }
    let mut upload = bucket.put_multipart(name).await?;
    let sent = async {
        for _ in 0..parts {
            upload.put_part(next_part()?.into()).await?;
        }
        Ok(upload.complete().await.map(drop)?)
    };
    let sent = sent.await;
    if sent.is_err() {
        // Its parts would be billed for good.
        upload.abort().await.ok();
    }
    sent
}
