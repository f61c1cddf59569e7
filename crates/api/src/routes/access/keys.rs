//! Keys.

use axum::Json;
use axum::http::StatusCode;
use linnet_service::{KeyDetails, NewKey};
use linnet_wire::{InWorkspace, KeyReply, KeyRequest, KeysQuery, KeysReply, RevokeQuery};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// Make a key
#[utoipa::path(
    post, path = "/v1/keys", operation_id = "create_key", tag = "keys",
    params(InWorkspace), request_body = KeyRequest,
    responses((status = 201, description = "The key, with its secret", body = KeyReply))
)]
pub async fn create(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<KeyRequest>,
) -> Result<(StatusCode, Json<KeyReply>)> {
    let request = KeyRequest { workspace: request.workspace.or(workspace), ..request };
    let (key, shown) = service.access().create_key(&caller, &request).await?;
    let mut reply = reply(KeyDetails { key, last_used_at: None });
    match shown {
        NewKey::Secret(secret) => reply.key = Some(secret.reveal().to_owned()),
        NewKey::HandoverUrl(url) => reply.handover_url = Some(url),
    }
    Ok((StatusCode::CREATED, Json(reply)))
}

/// List keys
#[utoipa::path(
    get, path = "/v1/keys", operation_id = "list_keys", tag = "keys",
    params(KeysQuery),
    responses((status = 200, description = "A page of keys", body = KeysReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(KeysQuery { workspace, cursor }): Query<KeysQuery>,
) -> Result<Json<KeysReply>> {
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
    Call(service, caller): Call,
    Segment(id): Segment,
    Query(RevokeQuery { cascade }): Query<RevokeQuery>,
) -> Result<StatusCode> {
    service.access().revoke_key(&caller, &id, cascade == Some(true)).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn reply(KeyDetails { key, last_used_at }: KeyDetails) -> KeyReply {
    KeyReply {
        id: key.id.to_string(),
        key: None,
        handover_url: None,
        workspace: key.workspace.to_string(),
        role: key.role.to_string(),
        name: key.name.map(|name| name.to_string()),
        created_at: key.created_at,
        created_by: key.created_by.to_string(),
        expires_at: key.expires_at,
        last_used_at,
        revoked_at: key.revoked_at,
    }
}
