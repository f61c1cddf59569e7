//! How a request ends: with a page, or on the way to one.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use linnet_runtime::Problem;

use crate::reply::failure::Failure;

pub type Outcome = Result<Response, Failure>;

pub fn render(page: &impl Template) -> Outcome {
    let html = page
        .render()
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "page_failed", error))?;
    Ok(Html(html).into_response())
}

pub fn see_other(address: &str) -> Response {
    Redirect::to(address).into_response()
}
