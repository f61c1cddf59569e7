//! The page for a request that has none of its own to show.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_service::ServiceError;

use crate::forms::complaint::{UNAVAILABLE, sentence};
use crate::pages::access::sign_in;
use crate::reply::{Failure, render};
use crate::request::PageContext;

const DAMAGED_LINK: &str = "Part of it may be missing: mail and chat programs sometimes cut a long \
    address short. Copy all of it from where you saved it, and try again. If it is whole, its \
    short link expired long ago.";

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    context: &'a PageContext,
    title: &'a str,
    detail: String,
}

pub fn show(Failure(problem): Failure, context: &PageContext) -> Response {
    let status = problem.status();
    let detail = sentence(problem.detail());
    let (status, title, detail) = match status.as_u16() {
        401 | 404 if context.query.has("token") => {
            (StatusCode::NOT_FOUND, "This private link does not work", DAMAGED_LINK.to_owned())
        }
        401 => return sign_in::ask(context).into_response(),
        403 => (status, "That is not allowed", detail),
        404 => (status, "Not found", detail),
        429 => (status, "Please try again in a moment", detail),
        503 if problem.detail() == ServiceError::DISK_FULL => (status, "The disk is full", detail),
        503 => (status, "Please try again in a moment", sentence(UNAVAILABLE)),
        _ => (status, "That did not work", detail),
    };
    let page = render(&FailurePage { context, title, detail });
    (status, problem.retry_header(), page).into_response()
}
