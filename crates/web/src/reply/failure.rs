//! A request that has no page of its own to show.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_http::ApiError;
use linnet_runtime::Problem;
use linnet_service::ServiceError;

#[derive(Clone)]
pub struct Failure(pub Problem);

impl Failure {
    pub fn not_found() -> Self {
        Self(Problem::new(StatusCode::NOT_FOUND, "route_not_found", "there is no such page"))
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
