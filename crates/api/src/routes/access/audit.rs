//! The audit trail. It has no route that changes it.

use axum::Json;
use linnet_domain::AuditEntry;
use linnet_wire::{AuditEntryReply, AuditQuery, AuditReply};

use crate::routes::paged;
use crate::{Call, Query, Result};

/// List the audit trail, newest first
#[utoipa::path(
    get, path = "/v1/audit", operation_id = "list_audit_entries", tag = "people",
    params(AuditQuery),
    responses((status = 200, description = "A page of entries", body = AuditReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(query): Query<AuditQuery>,
) -> Result<Json<AuditReply>> {
    Ok(Json(paged(service.access().audit_trail(&caller, &query).await?, reply)))
}

fn reply(entry: AuditEntry) -> AuditEntryReply {
    AuditEntryReply {
        at: entry.at,
        actor: entry.actor.to_string(),
        actor_name: entry.actor_name.map(|name| name.to_string()),
        action: entry.action.to_string(),
        subject: entry.subject,
        detail: entry.detail,
        workspace: entry.workspace.map(|workspace| workspace.to_string()),
    }
}
