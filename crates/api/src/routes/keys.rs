//! Keys and workspaces.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use linnet_domain::ApiKey;
use linnet_service::Service;
use linnet_wire::{
    FromCursor, InWorkspace, KeyReply, KeyRequest, KeysQuery, KeysReply, RevokeQuery,
    WorkspacesReply,
};

use super::paged;
use crate::{ApiError, Authenticated, JsonBody, Query, Segment};

/// Make a key
#[utoipa::path(
    post, path = "/v1/keys", operation_id = "create_key", tag = "keys",
    params(InWorkspace), request_body = KeyRequest,
    responses((status = 201, description = "The key, with its secret", body = KeyReply))
)]
pub async fn create(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<KeyRequest>,
) -> Result<(StatusCode, Json<KeyReply>), ApiError> {
    let request = KeyRequest { workspace: request.workspace.or(workspace), ..request };
    let (key, secret) = service.access().create_key(&caller, &request).await?;
    Ok((
        StatusCode::CREATED,
        Json(KeyReply { key: Some(secret.reveal().to_owned()), ..reply(key) }),
    ))
}

/// List keys
#[utoipa::path(
    get, path = "/v1/keys", operation_id = "list_keys", tag = "keys",
    params(KeysQuery),
    responses((status = 200, description = "A page of keys", body = KeysReply))
)]
pub async fn list(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(KeysQuery { workspace, cursor }): Query<KeysQuery>,
) -> Result<Json<KeysReply>, ApiError> {
    let page = service.access().list_keys(&caller, workspace.as_deref(), cursor.as_deref()).await?;
    Ok(Json(paged(page, reply)))
}

/// Revoke a key
#[utoipa::path(
    delete, path = "/v1/keys/{id}", operation_id = "revoke_key", tag = "keys",
    params(("id" = String, Path), RevokeQuery),
    responses((status = 204, description = "Revoked; its links stay live"))
)]
pub async fn revoke(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Segment(id): Segment,
    Query(RevokeQuery { cascade }): Query<RevokeQuery>,
) -> Result<StatusCode, ApiError> {
    if cascade == Some(true) {
        service.access().revoke_with_made_keys(&caller, &id).await?;
    } else {
        service.access().revoke_key(&caller, &id).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// List the workspaces that have had a key, a domain or a link
#[utoipa::path(
    get, path = "/v1/workspaces", operation_id = "list_workspaces", tag = "keys",
    params(FromCursor),
    responses((status = 200, description = "A page of names", body = WorkspacesReply))
)]
pub async fn workspaces(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(FromCursor { cursor }): Query<FromCursor>,
) -> Result<Json<WorkspacesReply>, ApiError> {
    let page = service.access().list_workspaces(&caller, cursor.as_deref()).await?;
    Ok(Json(paged(page, |workspace| workspace.to_string())))
}

fn reply(key: ApiKey) -> KeyReply {
    KeyReply {
        id: key.id.to_string(),
        key: None,
        workspace: key.workspace.to_string(),
        role: key.role.to_string(),
        name: key.name.map(|name| name.to_string()),
        created_at: key.created_at,
        created_by: key.created_by.to_string(),
        revoked_at: key.revoked_at,
    }
}
