//! Single clicks, and erasing them.

use axum::{Extension, Json};
use linnet_archive::{Archive, Erased};

use linnet_domain::{Cursor, VisitorHasher};
use linnet_service::{ClicksFilter, ClicksPage, ClicksRequest, LinkName, RangeRequest};
use linnet_wire::{ClicksQuery, ClicksReply, ErasureReply, ErasureRequest};

use crate::routes::paged;
use crate::{Call, JsonBody, Query, Result};

/// List single clicks
#[utoipa::path(
    get, path = "/v1/clicks", operation_id = "list_clicks", tag = "reports",
    params(ClicksQuery),
    responses((status = 200, description = "A page of clicks", body = ClicksReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Extension(archive): Extension<Archive>,
    Query(query): Query<ClicksQuery>,
) -> Result<Json<ClicksReply>> {
    let mut filters = query.filters();
    let ClicksQuery {
        workspace, code, mut domain, from, to, period, tz, since, limit, cursor, ..
    } = query;
    let link = code.map(|code| LinkName { code, domain: domain.take() });
    filters.extend(domain.map(|domain| ("domain".to_owned(), domain)));
    let range = RangeRequest { from, to, period, tz };
    let asked = ClicksRequest {
        filter: ClicksFilter { workspace, link, filters, range },
        since,
        limit,
        cursor,
    };
    let ClicksPage { page, resume, damaged } =
        service.analytics().archived_clicks(&caller, &archive, &asked).await?;
    Ok(Json(ClicksReply { resume: resume.to_string(), damaged, ..paged(page, |click| click) }))
}

/// Erase an address's clicks
#[utoipa::path(
    post, path = "/v1/erasures", operation_id = "erase_clicks", tag = "reports",
    request_body = ErasureRequest,
    responses((status = 200, description = "Call again with next_cursor until it is null", body = ErasureReply))
)]
pub async fn erase(
    Call(service, caller): Call,
    Extension(archive): Extension<Archive>,
    Extension(hasher): Extension<VisitorHasher>,
    JsonBody(ErasureRequest { ip, cursor }): JsonBody<ErasureRequest>,
) -> Result<Json<ErasureReply>> {
    let Erased { clicks, next, damaged } = service
        .analytics()
        .erase_address(&caller, &archive, &hasher, &ip, cursor.as_deref())
        .await?;
    Ok(Json(ErasureReply {
        erased: clicks.len() as u64,
        damaged: Vec::from_iter(damaged),
        next_cursor: next.map(|next| Cursor::from(next).to_string()),
    }))
}
