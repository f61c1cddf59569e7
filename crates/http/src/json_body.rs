use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{FromRequest, Request};
use axum::http::StatusCode;
use linnet_runtime::Problem;
use serde::de::DeserializeOwned;
use serde_json::error::Category;

pub const MAX_BODY_BYTES: usize = 1024 * 1024;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A JSON object, whatever the content type says: `curl -d` calls it a form.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let bytes = read_body(request.into_body()).await?;
        parse_json(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes)).map(Self)
    }
}

/// Lambda and `linnet serve` both hand a body over whole, so only its size can make this fail.
pub async fn read_body(body: Body) -> Result<Bytes, Problem> {
    to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| {
        Problem::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            "body_too_large",
            "the body is larger than 1 MB",
        )
    })
}

pub fn body_cut_off() -> Problem {
    malformed("it was cut off")
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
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
