//! Workspaces, and their settings.

use axum::Json;
use axum::http::StatusCode;
use linnet_service::{Caller, Service};
use linnet_wire::{
    FromCursor, NewWorkspaceRequest, WorkspaceReply, WorkspaceRequest, WorkspacesReply,
};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// List the workspaces
#[utoipa::path(
    get, path = "/v1/workspaces", operation_id = "list_workspaces", tag = "keys",
    params(FromCursor),
    responses((status = 200, description = "A page of names", body = WorkspacesReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(FromCursor { cursor }): Query<FromCursor>,
) -> Result<Json<WorkspacesReply>> {
    let page = service.access().list_workspaces(&caller, cursor.as_deref()).await?;
    Ok(Json(paged(page, |workspace| workspace.to_string())))
}

/// Make a workspace
#[utoipa::path(
    post, path = "/v1/workspaces", operation_id = "create_workspace", tag = "keys",
    request_body = NewWorkspaceRequest,
    responses((status = 201, description = "The workspace", body = WorkspaceReply))
)]
pub async fn create(
    Call(service, caller): Call,
    JsonBody(NewWorkspaceRequest { name }): JsonBody<NewWorkspaceRequest>,
) -> Result<(StatusCode, Json<WorkspaceReply>)> {
    let workspace = service.access().create_workspace(&caller, &name).await?;
    Ok((StatusCode::CREATED, reply(&service, &caller, Some(workspace.as_str())).await?))
}

/// Read a workspace's settings
#[utoipa::path(
    get, path = "/v1/workspaces/{name}", operation_id = "read_workspace", tag = "reports",
    params(("name" = String, Path, example = "default", description = "`@` is the caller's own")),
    responses((status = 200, description = "The workspace", body = WorkspaceReply))
)]
pub async fn read(
    Call(service, caller): Call,
    Segment(name): Segment,
) -> Result<Json<WorkspaceReply>> {
    reply(&service, &caller, named(&name)).await
}

/// Change a workspace's settings
#[utoipa::path(
    patch, path = "/v1/workspaces/{name}", operation_id = "change_workspace", tag = "reports",
    params(("name" = String, Path, example = "default", description = "`@` is the caller's own")),
    request_body = WorkspaceRequest,
    responses((status = 200, description = "The workspace", body = WorkspaceReply))
)]
pub async fn change(
    Call(service, caller): Call,
    Segment(name): Segment,
    JsonBody(request): JsonBody<WorkspaceRequest>,
) -> Result<Json<WorkspaceReply>> {
    let WorkspaceRequest { time_zone, check_targets, keep_expired_days } = request;
    // Nothing is half saved, and least of all what erases links.
    let days = keep_expired_days.try_map(|&days| service.links().parse_expired_retention(days))?;
    if let Some(zone) = time_zone {
        service.analytics().set_time_zone(&caller, named(&name), &zone).await?;
    }
    if let Some(is_on) = check_targets {
        service.checks().turn(&caller, named(&name), is_on).await?;
    }
    if !days.is_keep() {
        service.links().set_expired_retention(&caller, named(&name), days.into_value()).await?;
    }
    reply(&service, &caller, named(&name)).await
}

fn named(name: &str) -> Option<&str> {
    Some(name).filter(|name| *name != "@")
}

async fn reply(
    service: &Service,
    caller: &Caller,
    name: Option<&str>,
) -> Result<Json<WorkspaceReply>> {
    let (workspace, calendar) = service.analytics().calendar(caller, name).await?;
    Ok(Json(WorkspaceReply {
        name: workspace.to_string(),
        time_zone: calendar.zone_name(),
        time_zone_since: calendar.changes.last().map(|change| change.since),
        check_targets: service.checks().is_on(caller, name).await?,
        keep_expired_days: service
            .links()
            .expired_retention(caller, name)
            .await?
            .map(|kept| kept.days()),
    }))
}
