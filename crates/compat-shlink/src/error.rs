//! Shlink's problem replies. Clients match on their `type`.

use std::fmt::Display;
use std::future::{Ready, ready};

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use linnet_http::ApiError;
use linnet_runtime::Problem;
use linnet_service::{ErrorKind, ServiceError};
use serde_json::{Value, json};

/// Linnet's names of fields, and Shlink's for the same.
#[rustfmt::skip]
const FIELD_NAMES: [(&str, &str); 13] = [
    ("url", "longUrl"), ("alias", "customSlug"), ("starts_at", "validSince"), ("expires_at", "validUntil"),
    ("max_clicks", "maxVisits"), ("title", "title"), ("tags", "tags"), ("domain", "domain"), ("name", "newName"),
    ("rules", "redirectRules"), ("root_url", "baseUrlRedirect"), ("not_found_url", "invalidShortUrlRedirect"),
    ("limit", "itemsPerPage"),
];

pub type Outcome = Result<Json<Value>, Error>;

pub struct Error {
    /// Its code is the last part of the type.
    problem: Problem,
    /// An object with the fields that this type adds.
    more: Value,
}

impl Error {
    pub fn new(status: StatusCode, kind: &'static str, detail: impl Display) -> Self {
        Self { problem: Problem::new(status, kind, detail), more: json!({}) }
    }

    pub fn with(self, more: Value) -> Self {
        Self { more, ..self }
    }

    /// `complaint` goes on from the field's name.
    pub fn invalid(field: &str, complaint: impl Display) -> Self {
        Self::invalid_data(format!("{field} {complaint}"), &[field])
    }

    fn invalid_data(detail: impl Display, fields: &[&str]) -> Self {
        let more = json!({"invalidElements": fields});
        Self::new(StatusCode::BAD_REQUEST, "invalid-data", detail).with(more)
    }

    /// `None` unless the error is about a field that Shlink has too.
    fn of_field(error: &ServiceError) -> Option<Self> {
        let name = error.field()?.split('[').next()?;
        let (ours, theirs) = FIELD_NAMES.into_iter().find(|&(ours, _)| ours == name)?;
        Some(Self::invalid_data(error.to_string().replacen(ours, theirs, 1), &[theirs]))
    }

    pub fn not_found(kind: &'static str, what: &str, field: &str, name: &str) -> Self {
        let detail = format!("{what} {name:?} could not be found");
        Self::new(StatusCode::NOT_FOUND, kind, detail).with(json!({field: name}))
    }

    pub async fn no_route() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", "there is no such route")
    }

    pub async fn wrong_method() -> Self {
        let detail = "this path does not take this method";
        Self::new(StatusCode::METHOD_NOT_ALLOWED, "method-not-allowed", detail)
    }

    pub async fn no_mercure() -> Self {
        let detail = "Linnet has no Mercure hub; its webhooks tell of new links and clicks";
        Self::new(StatusCode::NOT_IMPLEMENTED, "mercure-not-configured", detail)
    }
}

/// A handler for what Linnet does not do.
pub fn refuse(reason: &'static str) -> impl Fn() -> Ready<Error> + Clone {
    move || ready(Error::new(StatusCode::NOT_IMPLEMENTED, "not-implemented", reason))
}

impl From<ServiceError> for Error {
    fn from(error: ServiceError) -> Self {
        let value = error.value();
        match error.kind() {
            ErrorKind::AliasTaken | ErrorKind::AliasShadows if !value.is_empty() => {
                let detail = format!("Provided slug \"{value}\" is already in use.");
                let more = json!({"customSlug": value});
                Self::new(StatusCode::BAD_REQUEST, "non-unique-slug", detail).with(more)
            }
            ErrorKind::InvalidCredential => {
                let detail = "this is not a valid Linnet key";
                Self::new(StatusCode::UNAUTHORIZED, "invalid-api-key", detail)
            }
            ErrorKind::DomainNotFound => {
                Self::not_found("domain-not-found", "Domain", "authority", value)
            }
            _ => Self::of_field(&error).unwrap_or_else(|| ApiError::from(error).0.into()),
        }
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        let kind = match problem.status().as_u16() {
            400 | 409 => return Self::invalid_data(problem.detail(), &[]),
            401 => "invalid-api-key",
            403 => "forbidden",
            404 => "short-url-not-found",
            413 => "payload-too-large",
            429 => "too-many-requests",
            _ => "internal-server-error",
        };
        Self { problem: problem.with_code(kind), more: json!({}) }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let Self { problem, more: mut body } = self;
        let status = problem.status();
        body["type"] = format!("https://shlink.io/api/error/{}", problem.code()).into();
        body["title"] = status.canonical_reason().into();
        body["status"] = status.as_u16().into();
        body["detail"] = problem.detail().into();
        (
            status,
            problem.retry_header(),
            [(CONTENT_TYPE, "application/problem+json")],
            body.to_string(),
        )
            .into_response()
    }
}
