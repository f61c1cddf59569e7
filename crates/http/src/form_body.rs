//! Forms, which other shorteners' APIs take as PHP does.

use std::convert::Infallible;

use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use futures_util::stream;
use linnet_runtime::{Problem, header_text};
use multer::Multipart;
use url::form_urlencoded;

use crate::read_body;

/// The fields of a form in either encoding. PHP's own HTTP client sends multipart by default.
pub async fn read_form(request: Request) -> Result<Vec<(String, String)>, Problem> {
    let boundary = multer::parse_boundary(header_text(request.headers(), CONTENT_TYPE));
    let bytes = read_body(request.into_body()).await?;
    let Ok(boundary) = boundary else {
        return Ok(form_urlencoded::parse(&bytes).into_owned().collect());
    };
    let mut parts = Multipart::new(stream::iter([Ok::<_, Infallible>(bytes)]), boundary);
    let unreadable =
        |error| Problem::bad_request("invalid_field", format!("the form cannot be read: {error}"));
    let mut fields = Vec::new();
    while let Some(field) = parts.next_field().await.map_err(unreadable)? {
        fields.push((
            field.name().unwrap_or_default().to_owned(),
            field.text().await.map_err(unreadable)?,
        ));
    }
    Ok(fields)
}
