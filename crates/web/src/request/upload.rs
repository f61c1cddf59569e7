//! The forms that carry a file.

use std::collections::HashMap;
use std::convert::Infallible;

use axum::body::{Body, Bytes, to_bytes};
use axum::http::StatusCode;
use futures_util::stream;
use linnet_runtime::Problem;

use super::fields::Fields;

pub const UPLOAD_PATH: &str = "/app/import";
pub const LOGO_PATH: &str = "/app/logo";
/// On AWS, a request may have only 4 MB. With its script, the page packs a file and sends it in parts.
pub const MAX_UPLOAD_BYTES: usize = 32 << 20;
const TOO_LARGE: &str = "the file is larger than 32 MB; split it, or pack it with gzip";
const MAX_PARTS: usize = 200;
/// These are kept apart from the form's fields, which a page may show again.
const ATTACHMENTS: [&str; 2] = ["file", "progress"];

pub type Attachments = HashMap<&'static str, Bytes>;

pub async fn read(body: Body, boundary: String) -> Result<(Fields, Attachments), Problem> {
    let too_large = |_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", TOO_LARGE);
    let malformed = |error| Problem::bad_request("invalid_field", error);
    let bytes = to_bytes(body, MAX_UPLOAD_BYTES).await.map_err(too_large)?;
    let mut parts = multer::Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let mut fields = Fields::default();
    let mut attachments = Attachments::new();
    while fields.pairs().len() < MAX_PARTS
        && let Some(part) = parts.next_field().await.map_err(malformed)?
    {
        let name = part.name().unwrap_or_default().to_owned();
        fields = fields.with_all("file_name", part.file_name().filter(|name| !name.is_empty()));
        match ATTACHMENTS.into_iter().find(|each| *each == name) {
            Some(name) => _ = attachments.insert(name, part.bytes().await.map_err(malformed)?),
            None => fields = fields.with(&name, part.text().await.map_err(malformed)?),
        }
    }
    Ok((fields, attachments))
}
