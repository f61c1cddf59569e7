//! The denylist.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_wire::{
    DeniedReply, DenyQuery, DenyRequest, DenylistQuery, DenylistReply, StillDeniedReply,
};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// Deny a host and its subdomains
#[utoipa::path(
    put, path = "/v1/denylist/{host}", operation_id = "deny_host", tag = "abuse",
    params(("host" = String, Path, example = "bad.example"), DenyQuery),
    responses((status = 204, description = "It is on the list"))
)]
pub async fn add(
    Call(service, caller): Call,
    Segment(host): Segment,
    Query(DenyQuery { confirm }): Query<DenyQuery>,
) -> Result<StatusCode> {
    service.moderation().deny_hosts(&caller, &[host], confirm == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Deny many hosts
#[utoipa::path(
    post, path = "/v1/denylist", operation_id = "deny_hosts", tag = "abuse",
    request_body = DenyRequest,
    responses((status = 200, description = "All are on the list", body = DeniedReply))
)]
pub async fn add_many(
    Call(service, caller): Call,
    JsonBody(DenyRequest { hosts, confirm }): JsonBody<DenyRequest>,
) -> Result<Json<DeniedReply>> {
    let denied = service.moderation().deny_hosts(&caller, &hosts, confirm == Some(true)).await?;
    Ok(Json(DeniedReply { denied }))
}

/// Take a host off the denylist
#[utoipa::path(
    delete, path = "/v1/denylist/{host}", operation_id = "allow_host", tag = "abuse",
    params(("host" = String, Path, example = "bad.example")),
    responses(
        (status = 204, description = "It is no longer denied"),
        (status = 200, description = "It has no entry of its own now, but is still denied", body = StillDeniedReply),
    )
)]
pub async fn remove(Call(service, caller): Call, Segment(host): Segment) -> Result<Response> {
    Ok(match service.moderation().allow_host(&caller, &host).await?.covering {
        Some(parent) => {
            Json(StillDeniedReply { still_denied_by: parent.to_string() }).into_response()
        }
        None => StatusCode::NO_CONTENT.into_response(),
    })
}

/// List denied hosts
#[utoipa::path(
    get, path = "/v1/denylist", operation_id = "list_denied_hosts", tag = "abuse",
    params(DenylistQuery),
    responses((status = 200, description = "A page of hosts", body = DenylistReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(DenylistQuery { q, cursor }): Query<DenylistQuery>,
) -> Result<Json<DenylistReply>> {
    let page = service.moderation().denied_hosts(&caller, q.as_deref(), cursor.as_deref()).await?;
    Ok(Json(paged(page, |host| host.to_string())))
}
