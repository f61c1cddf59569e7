//! The page for a request that has none of its own to show.

use askama::Template;
use axum::response::{IntoResponse, Response};

use crate::forms::complaint::sentence;
use crate::reply::failure::Failure;
use crate::reply::outcome::{render, see_other};
use crate::request::context::PageContext;
use crate::request::fields::Fields;

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    context: &'a PageContext,
    title: &'a str,
    detail: String,
}

pub fn show(Failure(problem): Failure, context: &PageContext) -> Response {
    let title = match problem.status().as_u16() {
        401 => {
            let query = match &context.address {
                Some(address) => Fields::default().with("next", address),
                None => Fields::default().with("unsaved", "on"),
            };
            return see_other(&query.at("/app/sign-in"));
        }
        403 => "That is not allowed",
        404 => "Not found",
        429 | 500.. => "Please try again in a moment",
        _ => "That did not work",
    };
    let page = render(&FailurePage { context, title, detail: sentence(problem.detail()) });
    (problem.status(), problem.retry_header(), page).into_response()
}
