//! What the API says about itself.

use axum::Json;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use linnet_wire::HealthReply;

/// Generated from all the functions' routes, and held to them by a test.
const OPENAPI: &str = include_str!("../../../../docs/openapi.json");

/// Check that the API answers
#[utoipa::path(
    get, path = "/v1/health", operation_id = "health", tag = "meta", security(()),
    responses((status = 200, description = "It does", body = HealthReply))
)]
pub async fn health() -> Json<HealthReply> {
    Json(HealthReply { status: "ok".into(), version: env!("CARGO_PKG_VERSION").into() })
}

/// Get this document
#[utoipa::path(
    get, path = "/v1/openapi.json", operation_id = "openapi", tag = "meta", security(()),
    responses((status = 200, description = "OpenAPI 3.1", body = Object))
)]
pub async fn openapi() -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], OPENAPI)
}
