//! A request that has no page of its own to show.

use askama::Template;
use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_api::ApiError;
use linnet_runtime::Problem;
use linnet_service::ServiceError;

use crate::complaint::sentence;
use crate::fields::Fields;
use crate::outcome::{render, see_other};
use crate::visit::Visit;

#[derive(Clone)]
pub struct Failure(pub Problem);

#[derive(Template)]
#[template(path = "failure.html")]
struct FailurePage<'a> {
    visit: &'a Visit,
    title: &'a str,
    detail: String,
}

impl Failure {
    pub fn not_found() -> Self {
        Self(Problem::new(StatusCode::NOT_FOUND, "route_not_found", "there is no such page"))
    }

    pub fn show(self, visit: &Visit) -> Response {
        let Self(problem) = self;
        let title = match problem.status().as_u16() {
            401 => {
                let query = match &visit.address {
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
        let page = render(&FailurePage { visit, title, detail: sentence(problem.detail()) });
        (problem.status(), problem.retry_header(), page).into_response()
    }
}

impl From<ServiceError> for Failure {
    fn from(error: ServiceError) -> Self {
        Self(ApiError::from(error).0)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(problem)
    }
}

/// The gate, which knows who is looking, turns this into a page.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.0.status(), Extension(self)).into_response()
    }
}

pub async fn no_such_page() -> Failure {
    Failure::not_found()
}

pub async fn wrong_method() -> Failure {
    Failure(Problem::wrong_method().await)
}
