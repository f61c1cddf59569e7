//! Downloads that are too large for one of Lambda's answers. Each is written to the archive's bucket, a part for
//! each request, and fetched from there. The bucket deletes them after a day.

use std::sync::Arc;
use std::time::Duration;

use object_store::multipart::{MultipartStore, PartId};
use object_store::path::Path;
use object_store::signer::{Method, Signer};
use object_store::{Error, ObjectStore, ObjectStoreExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{ArchiveError, Result};

pub const ADDRESS_LIFE: Duration = Duration::from_secs(10 * 60);
/// S3 takes no smaller part, except for the last.
pub const MIN_PART_BYTES: usize = 5 * 1024 * 1024;

#[derive(Clone)]
pub struct Exports {
    files: Arc<dyn ObjectStore>,
    uploads: Arc<dyn MultipartStore>,
    signer: Arc<dyn Signer>,
}

/// One that is being written. `Note` is what its writer needs to go on.
#[derive(Serialize, Deserialize)]
pub struct Export<Note> {
    /// Whoever knows it can get the file.
    pub token: String,
    pub note: Note,
    file_name: String,
    upload: String,
    parts: Vec<String>,
    is_whole: bool,
}

impl Exports {
    pub fn new(files: Arc<impl ObjectStore + MultipartStore>, signer: impl Signer) -> Self {
        Self { uploads: files.clone(), files, signer: Arc::new(signer) }
    }

    pub async fn begin<Note>(&self, file_name: &str, note: Note) -> Result<Export<Note>> {
        let token = format!("{:032x}", rand::random::<u128>());
        let upload = self.uploads.create_multipart(&path(&token, file_name)).await?;
        Ok(Export {
            token,
            note,
            file_name: file_name.to_owned(),
            upload,
            parts: Vec::new(),
            is_whole: false,
        })
    }

    /// `None` if there is none, or no longer.
    pub async fn resume<Note: DeserializeOwned>(
        &self,
        token: &str,
    ) -> Result<Option<Export<Note>>> {
        let file = match self.files.get(&state_path(token)).await {
            Err(Error::NotFound { .. }) => return Ok(None),
            file => file?.bytes().await?,
        };
        Ok(postcard::from_bytes(&file).ok())
    }

    /// If the note is not saved, the same part is written again.
    pub async fn add_part<Note: Serialize>(
        &self,
        export: &mut Export<Note>,
        bytes: Vec<u8>,
        is_last: bool,
    ) -> Result<()> {
        let file = path(&export.token, &export.file_name);
        if !bytes.is_empty() {
            let part = self
                .uploads
                .put_part(&file, &export.upload, export.parts.len(), bytes.into())
                .await?;
            export.parts.push(part.content_id);
        }
        if is_last {
            let parts = export.parts.iter().map(|id| PartId { content_id: id.clone() }).collect();
            self.uploads.complete_multipart(&file, &export.upload, parts).await?;
            export.is_whole = true;
        }
        let damaged = |error| ArchiveError::Damaged {
            file: file.to_string(),
            source: std::io::Error::other(error),
        };
        let state = postcard::to_allocvec(export).map_err(damaged)?;
        self.files.put(&state_path(&export.token), state.into()).await?;
        Ok(())
    }

    /// `None` until the file is whole.
    pub async fn address<Note>(&self, export: &Export<Note>) -> Result<Option<String>> {
        if !export.is_whole {
            return Ok(None);
        }
        let file = path(&export.token, &export.file_name);
        Ok(Some(self.signer.signed_url(Method::GET, &file, ADDRESS_LIFE).await?.into()))
    }
}

fn path(token: &str, name: &str) -> Path {
    Path::from_iter(["exports", token, name])
}

fn state_path(token: &str) -> Path {
    path(token, "progress")
}
