//! Addresses that open one report with no key.

use axum::Json;
use axum::http::StatusCode;
use linnet_domain::Share;
use linnet_wire::{InWorkspace, ShareRequest, SharedReportReply, SharesReply, WorkspacePage};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// Share a report
#[utoipa::path(
    post, path = "/v1/shares", operation_id = "create_share", tag = "reports",
    params(InWorkspace), request_body = ShareRequest,
    responses((status = 201, description = "The share, with its address", body = SharedReportReply))
)]
pub async fn create(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<ShareRequest>,
) -> Result<(StatusCode, Json<SharedReportReply>)> {
    let (share, url) = service.analytics().share(&caller, workspace.as_deref(), request).await?;
    Ok((StatusCode::CREATED, Json(SharedReportReply { url: Some(url), ..reply(share) })))
}

/// List the shared reports
#[utoipa::path(
    get, path = "/v1/shares", operation_id = "list_shares", tag = "reports", params(WorkspacePage),
    responses((status = 200, description = "Those that still open, newest first", body = SharesReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(WorkspacePage { workspace, cursor }): Query<WorkspacePage>,
) -> Result<Json<SharesReply>> {
    let page = service.analytics().shares(&caller, workspace.as_deref(), cursor.as_deref()).await?;
    Ok(Json(paged(page, reply)))
}

/// Stop sharing a report
#[utoipa::path(
    delete, path = "/v1/shares/{id}", operation_id = "revoke_share", tag = "reports",
    params(("id" = String, Path), InWorkspace),
    responses((status = 204, description = "Its address no longer opens"))
)]
pub async fn revoke(
    Call(service, caller): Call,
    Segment(id): Segment,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<StatusCode> {
    service.analytics().revoke_share(&caller, workspace.as_deref(), &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn reply(share: Share) -> SharedReportReply {
    let key = share.link.map(|(key, _)| key);
    SharedReportReply {
        id: share.id.to_string(),
        url: None,
        code: key.as_ref().map(|key| key.code.to_string()),
        domain: key.as_ref().and_then(|key| key.domain.host()).map(ToString::to_string),
        filters: share.filters.into_iter().collect(),
        created_at: share.created_at,
        created_by: share.created_by.to_string(),
        expires_at: share.expires_at,
    }
}
