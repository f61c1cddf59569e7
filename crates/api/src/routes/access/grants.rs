//! Roles for whole mail domains and groups. A group's name may hold slashes, so it is never in the path.

use axum::Json;
use axum::response::Response;
use linnet_domain::{Grant, Grantee};
use linnet_service::Cascade;
use linnet_wire::{
    GrantQuery, GrantReply, GrantRequest, GrantsReply, InWorkspace, RoleChangeQuery, StoppedReply,
};

use super::members::{removal_reply, stopped};
use crate::{Call, JsonBody, Query, Result};

/// List grants
#[utoipa::path(
    get, path = "/v1/grants", operation_id = "list_grants", tag = "people",
    params(InWorkspace),
    responses((status = 200, description = "All of the workspace's grants", body = GrantsReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<GrantsReply>> {
    let grants = service.access().list_grants(&caller, workspace.as_deref()).await?;
    Ok(Json(GrantsReply { grants: grants.into_iter().map(reply).collect() }))
}

/// Give a role to everyone of a mail domain or a group
#[utoipa::path(
    put, path = "/v1/grants", operation_id = "set_grant", tag = "people",
    params(RoleChangeQuery), request_body = GrantRequest,
    responses((status = 200, description = "The grant", body = GrantReply))
)]
pub async fn set(
    Call(service, caller): Call,
    Query(RoleChangeQuery { workspace, cascade, dry_run }): Query<RoleChangeQuery>,
    JsonBody(request): JsonBody<GrantRequest>,
) -> Result<Json<GrantReply>> {
    let cascade = Cascade::asked(cascade, dry_run);
    let (grant, fallout) =
        service.access().set_grant(&caller, workspace.as_deref(), &request, cascade).await?;
    Ok(Json(GrantReply { stopped: Some(stopped(fallout)), ..reply(grant) }))
}

/// Take a grant back
#[utoipa::path(
    delete, path = "/v1/grants", operation_id = "remove_grant", tag = "people",
    params(GrantQuery),
    responses(
        (status = 204, description = "Nobody has a role by it any more"),
        (status = 200, description = "With dry_run: what would stop", body = StoppedReply),
    )
)]
pub async fn remove(
    Call(service, caller): Call,
    Query(query): Query<GrantQuery>,
) -> Result<Response> {
    Ok(removal_reply(service.access().remove_grant(&caller, &query).await?, query.dry_run))
}

fn reply(Grant { workspace, grantee, role }: Grant) -> GrantReply {
    let (domain, group) = match grantee {
        Grantee::Domain(host) => (Some(host.to_string()), None),
        Grantee::Group(name) => (None, Some(name.to_string())),
    };
    GrantReply {
        workspace: workspace.to_string(),
        domain,
        group,
        role: role.to_string(),
        stopped: None,
    }
}
