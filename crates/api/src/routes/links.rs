//! Reading and changing links.

use axum::Json;
use axum::http::StatusCode;
use linnet_domain::{LinkChange, Order};
use linnet_service::{Matches, NamedChange};
use linnet_wire::{
    ChangeReply, ClassicInfoReply, HistoryQuery, HistoryReply, LinkPatch, LinkReply, LinksQuery,
    LinksReply, PasswordHashReply, WhichLink, WinnerRequest,
};

use super::paged;
use crate::{ApiError, Call, JsonBody, NamedLink, Query, Result, Segment, link_name};

const HISTORY_PAGE: usize = 100;

/// List the workspace's links
#[utoipa::path(
    get, path = "/v1/links", operation_id = "list_links", tag = "links",
    params(LinksQuery),
    responses((status = 200, description = "A page of links", body = LinksReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(query): Query<LinksQuery>,
) -> Result<Json<LinksReply>> {
    let Matches { page, count, damaged } = service.links().list(&caller, &query).await?;
    Ok(Json(LinksReply { count: Some(count), damaged, ..paged(page, LinkReply::from) }))
}

/// Read a link
#[utoipa::path(
    get, path = "/v1/links/{code}/info", operation_id = "read_link", tag = "links",
    params(("code" = String, Path, example = "menu"), WhichLink),
    responses((status = 200, description = "The link", body = LinkReply))
)]
pub async fn info(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
) -> Result<Json<LinkReply>> {
    Ok(Json(LinkReply::from(service.links().details(&caller, &name).await?)))
}

/// Read a link, in the classic form
#[utoipa::path(
    get, path = "/api/info/{code}", operation_id = "read_link_classic", tag = "links", security((), ("bearer" = []), ("api_key" = [])),
    params(("code" = String, Path, example = "menu"), WhichLink),
    responses((status = 200, description = "Open to all for a live anonymous link", body = ClassicInfoReply))
)]
pub async fn classic_info(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
) -> Result<Json<ClassicInfoReply>> {
    let link = LinkReply::from(service.links().public_details(&caller, &name).await?);
    Ok(Json(ClassicInfoReply {
        original_url: link.url,
        created: link.created_at,
        clicks: link.clicks,
    }))
}

/// Edit a link
#[utoipa::path(
    patch, path = "/v1/links/{code}", operation_id = "edit_link", tag = "links",
    params(("code" = String, Path, example = "menu"), WhichLink), request_body = LinkPatch,
    responses((status = 200, description = "The link as it is now", body = LinkReply))
)]
pub async fn edit(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
    JsonBody(request): JsonBody<LinkPatch>,
) -> Result<Json<LinkReply>> {
    Ok(Json(LinkReply::from(service.links().edit(&caller, &name, &request).await?)))
}

/// End a link's test, and send everyone to one variant's address
#[utoipa::path(
    post, path = "/v1/links/{code}/winner", operation_id = "choose_winner", tag = "links",
    params(("code" = String, Path, example = "menu"), WhichLink), request_body = WinnerRequest,
    responses((status = 200, description = "The link as it is now", body = LinkReply))
)]
pub async fn winner(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
    JsonBody(WinnerRequest { variant }): JsonBody<WinnerRequest>,
) -> Result<Json<LinkReply>> {
    Ok(Json(service.links().choose_winner(&caller, &name, &variant).await?.into()))
}

/// Disable a link
#[utoipa::path(
    delete, path = "/v1/links/{code}", operation_id = "disable_link", tag = "links",
    params(("code" = String, Path), WhichLink),
    responses((status = 204, description = "It answers 410; also when repeated"))
)]
pub async fn disable(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
) -> Result<StatusCode> {
    service.links().disable(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Wipe a link's targets, title, tags, external id, metadata and history
#[utoipa::path(
    post, path = "/v1/links/{code}/erase", operation_id = "erase_link", tag = "links",
    params(("code" = String, Path), WhichLink),
    responses((status = 204, description = "The link answers 410 for good"))
)]
pub async fn erase(Call(service, caller): Call, NamedLink(name): NamedLink) -> Result<StatusCode> {
    service.links().erase(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a link's changes
#[utoipa::path(
    get, path = "/v1/links/{code}/history", operation_id = "link_history", tag = "links",
    params(("code" = String, Path, example = "menu"), HistoryQuery),
    responses((status = 200, description = "A page of changes", body = HistoryReply))
)]
pub async fn history(
    Call(service, caller): Call,
    Segment(code): Segment,
    Query(HistoryQuery { domain, code: in_query, cursor }): Query<HistoryQuery>,
) -> Result<Json<HistoryReply>> {
    let name = link_name(code, in_query, domain).map_err(ApiError)?;
    let (links, cursor) = (service.links(), cursor.as_deref());
    let changes = links.history(&caller, &name, Order::OldestFirst, HISTORY_PAGE, cursor);
    Ok(Json(paged(changes.await?, change_reply)))
}

/// Read the hash of a link's password, for an export
#[utoipa::path(
    get, path = "/v1/links/{code}/password-hash", operation_id = "read_password_hash", tag = "links",
    params(("code" = String, Path, example = "menu"), WhichLink),
    responses((status = 200, description = "For an admin", body = PasswordHashReply))
)]
pub async fn password_hash(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
) -> Result<Json<PasswordHashReply>> {
    let hash = service.links().password_hash(&caller, &name).await?;
    Ok(Json(PasswordHashReply { password_hash: hash.map(|hash| hash.to_string()) }))
}

/// Check a link's targets now
#[utoipa::path(
    post, path = "/v1/links/{code}/check", operation_id = "check_link", tag = "links",
    params(("code" = String, Path, example = "menu"), WhichLink),
    responses((status = 200, description = "The link, with its health", body = LinkReply))
)]
pub async fn check(
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
) -> Result<Json<LinkReply>> {
    Ok(Json(service.checks().check_now(&caller, &name).await?.into()))
}

fn change_reply(NamedChange { change, key_name }: NamedChange) -> ChangeReply {
    let LinkChange { at, actor, from, to, .. } = change;
    let key = actor.map(|actor| actor.to_string());
    let key_name = key_name.map(|name| name.to_string());
    ChangeReply { at, key, key_name, from, to }
}
