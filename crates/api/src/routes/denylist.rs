//! The denylist.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use linnet_service::Service;
use linnet_wire::{DeniedReply, DenyRequest, DenylistReply, FromCursor};

use super::paged;
use crate::{ApiError, Authenticated, JsonBody, Query, Segment};

/// Deny a host and its subdomains
#[utoipa::path(
    put, path = "/v1/denylist/{host}", operation_id = "deny_host", tag = "abuse",
    params(("host" = String, Path, example = "bad.example")),
    responses((status = 204, description = "It is on the list"))
)]
pub async fn add(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Segment(host): Segment,
) -> Result<StatusCode, ApiError> {
    service.moderation().deny_hosts(&caller, &[host]).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deny many hosts
#[utoipa::path(
    post, path = "/v1/denylist", operation_id = "deny_hosts", tag = "abuse",
    request_body = DenyRequest,
    responses((status = 200, description = "All are on the list", body = DeniedReply))
)]
pub async fn add_many(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    JsonBody(DenyRequest { hosts }): JsonBody<DenyRequest>,
) -> Result<Json<DeniedReply>, ApiError> {
    Ok(Json(DeniedReply { denied: service.moderation().deny_hosts(&caller, &hosts).await? }))
}

/// Take a host off the denylist
#[utoipa::path(
    delete, path = "/v1/denylist/{host}", operation_id = "allow_host", tag = "abuse",
    params(("host" = String, Path, example = "bad.example")),
    responses((status = 204, description = "It is not on the list"))
)]
pub async fn remove(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Segment(host): Segment,
) -> Result<StatusCode, ApiError> {
    service.moderation().allow_host(&caller, &host).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List denied hosts
#[utoipa::path(
    get, path = "/v1/denylist", operation_id = "list_denied_hosts", tag = "abuse",
    params(FromCursor),
    responses((status = 200, description = "A page of hosts", body = DenylistReply))
)]
pub async fn list(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(FromCursor { cursor }): Query<FromCursor>,
) -> Result<Json<DenylistReply>, ApiError> {
    let page = service.moderation().denied_hosts(&caller, cursor.as_deref()).await?;
    Ok(Json(paged(page, |host| host.to_string())))
}
