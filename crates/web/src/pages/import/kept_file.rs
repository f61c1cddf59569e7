//! The file that is being imported, between one request and the next.

use std::io::Read;

use axum::body::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use linnet_archive::Uploads;
use linnet_domain::Secret;
use linnet_service::{Result, ServiceError};

use crate::request::PageContext;

/// Each has up to 3 MB.
const MAX_PARTS: usize = 12;

pub struct KeptFile {
    /// Packed with gzip.
    pub bytes: Vec<u8>,
    /// The form carries it in the file's place: a random id, a dot and the number of parts.
    pub ticket: String,
}

/// The file that the form brings, or that it names. `None` if that is gone, or there is none.
pub async fn find(context: &PageContext, uploads: &Uploads) -> Result<Option<KeptFile>> {
    if let Some(file) = context.attachments.get("file").filter(|file| !file.is_empty()) {
        let mut bytes = Vec::new();
        GzEncoder::new(&file[..], Compression::fast())
            .read_to_end(&mut bytes)
            .expect("memory can be read");
        let id = format!("{:032x}", rand::random::<u128>());
        uploads.put(&name(context, &id), 0, bytes.clone()).await?;
        return Ok(Some(KeptFile { bytes, ticket: format!("{id}.1") }));
    }
    let ticket = context.sent.text("upload").to_owned();
    let Some((id, parts)) = id_and_number(&ticket) else { return Ok(None) };
    Ok(uploads.get(&name(context, id), parts).await?.map(|bytes| KeptFile { bytes, ticket }))
}

/// The page's script names a part as it will name the file, by its place counted from 1.
pub async fn add_part(context: &PageContext, uploads: &Uploads) -> Result<()> {
    let (id, number) = id_and_number(context.sent.text("upload"))
        .ok_or_else(|| ServiceError::too_many("the file's list of parts", MAX_PARTS))?;
    let bytes = context.attachments.get("file").map(Bytes::as_ref).unwrap_or_default();
    Ok(uploads.put(&name(context, id), number - 1, bytes.to_vec()).await?)
}

fn id_and_number(ticket: &str) -> Option<(&str, usize)> {
    let (id, number) = ticket.split_once('.')?;
    Some((id, number.parse().ok().filter(|number| (1..=MAX_PARTS).contains(number))?))
}

/// Nobody else can read it, even with its ticket.
fn name(context: &PageContext, id: &str) -> String {
    let actor = context.caller.actor().map(|actor| actor.to_string()).unwrap_or_default();
    Secret::offered(&format!("{actor} {id}")).hash().to_string()
}
