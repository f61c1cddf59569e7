//! The two services' HTTP APIs, for tools on this machine.

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use axum::http::{Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};

use super::Emulator;

/// The largest request that either service takes.
const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;

impl Emulator {
    pub fn router(&self) -> Router {
        Router::new()
            .fallback(answer_tool)
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .with_state(self.clone())
    }
}

/// No credentials are checked, so a web page in a local browser must not get through.
/// A browser names the page's origin on every POST; tools never do.
async fn answer_tool(State(emulator): State<Emulator>, head: Parts, body: Bytes) -> Response {
    if head.method != Method::POST || head.headers.contains_key(ORIGIN) {
        return (StatusCode::FORBIDDEN, "this port answers only AWS SDKs and the AWS CLI\n")
            .into_response();
    }
    let answer = emulator.answer(Request::from_parts(head, body)).await;
    answer.unwrap_or_else(|error| {
        (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response()
    })
}
