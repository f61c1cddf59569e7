//! A workspace's members.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use linnet_domain::Standing;
use linnet_service::{Cascade, Fallout, MemberChange, MemberDetails};
use linnet_wire::{
    MemberReply, MemberRequest, MembersReply, RoleChangeQuery, StoppedKey, StoppedReply,
    StoppedWebhook, WorkspacePage,
};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// List members
#[utoipa::path(
    get, path = "/v1/members", operation_id = "list_members", tag = "people",
    params(WorkspacePage),
    responses((status = 200, description = "A page of members", body = MembersReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(WorkspacePage { workspace, cursor }): Query<WorkspacePage>,
) -> Result<Json<MembersReply>> {
    let page =
        service.access().list_members(&caller, workspace.as_deref(), cursor.as_deref()).await?;
    Ok(Json(paged(page, reply)))
}

/// Add a member, or change their role
#[utoipa::path(
    put, path = "/v1/members/{email}", operation_id = "set_member", tag = "people",
    params(("email" = String, Path, example = "name@example.com"), RoleChangeQuery), request_body = MemberRequest,
    responses((status = 200, description = "The member", body = MemberReply))
)]
pub async fn set(
    Call(service, caller): Call,
    Segment(email): Segment,
    Query(RoleChangeQuery { workspace, cascade, dry_run }): Query<RoleChangeQuery>,
    JsonBody(MemberRequest { role }): JsonBody<MemberRequest>,
) -> Result<Json<MemberReply>> {
    let cascade = Cascade::asked(cascade, dry_run);
    let MemberChange { details, previous_role, fallout } =
        service.access().set_member(&caller, workspace.as_deref(), &email, &role, cascade).await?;
    Ok(Json(MemberReply {
        previous_role: previous_role.map(|role| role.to_string()),
        stopped: Some(stopped(fallout)),
        ..reply(details)
    }))
}

/// Remove a member
#[utoipa::path(
    delete, path = "/v1/members/{email}", operation_id = "remove_member", tag = "people",
    params(("email" = String, Path, example = "name@example.com"), RoleChangeQuery),
    responses(
        (status = 204, description = "They are out, whatever the grants say; also when repeated"),
        (status = 200, description = "With dry_run: what would stop", body = StoppedReply),
    )
)]
pub async fn remove(
    Call(service, caller): Call,
    Segment(email): Segment,
    Query(RoleChangeQuery { workspace, cascade, dry_run }): Query<RoleChangeQuery>,
) -> Result<Response> {
    let cascade = Cascade::asked(cascade, dry_run);
    let fallout =
        service.access().remove_member(&caller, workspace.as_deref(), &email, cascade).await?;
    Ok(removal_reply(fallout, dry_run))
}

pub(super) fn removal_reply(fallout: Fallout, dry_run: Option<bool>) -> Response {
    if dry_run == Some(true) {
        Json(stopped(fallout)).into_response()
    } else {
        StatusCode::NO_CONTENT.into_response()
    }
}

pub(super) fn stopped(Fallout { keys, webhooks }: Fallout) -> StoppedReply {
    let keys = keys.into_iter().map(|key| StoppedKey {
        id: key.id.to_string(),
        role: key.role.to_string(),
        name: key.name.map(|name| name.to_string()),
    });
    let webhooks = (webhooks.into_iter())
        .map(|webhook| StoppedWebhook { id: webhook.id.to_string(), url: webhook.url.into() });
    StoppedReply { keys: keys.collect(), webhooks: webhooks.collect() }
}

fn reply(MemberDetails { member, role, person }: MemberDetails) -> MemberReply {
    let person = person.as_ref();
    MemberReply {
        email: member.email.to_string(),
        workspace: member.workspace.to_string(),
        role: role.to_string(),
        by_grant: member.standing == Standing::Granted,
        name: person.and_then(|person| person.name.as_ref()).map(ToString::to_string),
        current_email: person.map(|person| person.email.to_string()),
        signed_in_at: person.map(|person| person.signed_in_at),
        added_at: member.added_at,
        previous_role: None,
        stopped: None,
    }
}
