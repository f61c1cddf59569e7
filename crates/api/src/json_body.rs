use axum::body::Body;
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use futures_util::TryStreamExt;
use linnet_runtime::Problem;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

const MAX_BYTES: usize = 1024 * 1024;

/// A body that is too large is still read this far. A client that is cut off while it sends
/// reports a broken connection, and never sees the 413.
const MAX_DISCARDED_BYTES: usize = 16 * MAX_BYTES;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A JSON object, whatever the content type says: `curl -d` calls it a form.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let bytes = read_body(request.into_body()).await?;
        parse(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)).map(Self)
    }
}

pub async fn read_body(body: Body) -> Result<Vec<u8>, Problem> {
    let (mut chunks, mut bytes, mut length) = (body.into_data_stream(), Vec::new(), 0);
    while length <= MAX_DISCARDED_BYTES
        && let Some(chunk) = chunks.try_next().await.map_err(|_| malformed("it was cut off"))?
    {
        length += chunk.len();
        if length <= MAX_BYTES {
            bytes.extend_from_slice(&chunk);
        }
    }
    if length > MAX_BYTES {
        return Err(Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "body_too_large",
            "the body is larger than 1 MB",
        ));
    }
    Ok(bytes)
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    // serde would also fill a struct from an array, by position.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(malformed("it must be an object, beginning with {"));
    }
    let mut json = serde_json::Deserializer::from_slice(bytes);
    let value = serde_path_to_error::deserialize(&mut json).map_err(|error| {
        match error.inner().classify() {
            Category::Data => Problem::bad_request("invalid_field", error),
            _ => malformed(error.inner()),
        }
    })?;
    json.end().map_err(malformed)?;
    Ok(value)
}

fn malformed(cause: impl std::fmt::Display) -> Problem {
    Problem::bad_request("invalid_json", format!("the body is not valid JSON: {cause}"))
}
