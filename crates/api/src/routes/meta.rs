//! What the API says about itself.

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use linnet_runtime::Problem;
use linnet_service::Service;
use linnet_wire::{HealthReply, TlsCheckQuery};

use crate::{ApiError, Query, Readiness, Result};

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

/// Check that links can be read and saved and, on one machine, that clicks are being counted
#[utoipa::path(
    get, path = "/v1/ready", operation_id = "ready", tag = "meta", security(()),
    responses((status = 200, description = "They can. Otherwise, a 503 names the cause", body = HealthReply))
)]
pub async fn ready(
    State(service): State<Service>,
    Extension(readiness): Extension<Readiness>,
) -> Result<Json<HealthReply>, Problem> {
    let not_ready = |cause| Problem::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", cause);
    readiness.probe(&service).await.map_err(not_ready)?;
    Ok(health().await)
}

/// Check whether a proxy should get a certificate for a name
#[utoipa::path(
    get, path = "/v1/tls-check", operation_id = "tls_check", tag = "meta", security(()), params(TlsCheckQuery),
    responses((status = 200, description = "It is the default domain, or a verified one. Any other gets 404"))
)]
pub async fn tls_check(
    State(service): State<Service>,
    Query(TlsCheckQuery { domain }): Query<TlsCheckQuery>,
) -> Result<()> {
    let is_served = service.domains().is_served(&domain).await?;
    let unknown =
        || Problem::new(StatusCode::NOT_FOUND, "domain_not_found", "this is not a verified domain");
    is_served.then_some(()).ok_or_else(|| ApiError(unknown()))
}

/// Get this document
#[utoipa::path(
    get, path = "/v1/openapi.json", operation_id = "openapi", tag = "meta", security(()),
    responses((status = 200, description = "OpenAPI 3.1", body = Object))
)]
pub async fn openapi() -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], OPENAPI)
}
