//! Changing many links at once.

use axum::Json;
use axum::http::StatusCode;
use linnet_runtime::Problem;
use linnet_service::{Caller, Edited, LinkEdit, LinkName, MAX_BATCH_ROWS, Service, TagStep};
use linnet_wire::{
    BatchQuery, BatchReply, EditBatchRequest, EraseBatchRequest, FailedLink, RenameTagRequest,
    RowName, RowReply, TagChangeQuery, TagChangeReply, TagReply, TagsReply, WorkspacePage,
};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::paged;
use crate::extract::in_path_or_query;
use crate::{ApiError, Call, JsonBody, Query, Result, Segment};
use linnet_http::{failed_row, parse_json};

#[derive(Deserialize)]
struct NamedRow {
    code: Option<String>,
    domain: Option<String>,
    external_id: Option<String>,
    #[serde(flatten)]
    edit: Map<String, Value>,
}

/// Edit up to 1,000 links
#[utoipa::path(
    patch, path = "/v1/batch", tag = "links", params(BatchQuery), request_body = EditBatchRequest,
    responses((status = 200, description = "A result for each row", body = BatchReply))
)]
pub async fn edit_links(
    Call(service, caller): Call,
    Query(BatchQuery { workspace, dry_run }): Query<BatchQuery>,
    JsonBody(request): JsonBody<EditBatchRequest>,
) -> Result<Json<BatchReply>> {
    // One past the limit is enough to be refused, without reading the rest.
    let rows = request.links.iter().take(MAX_BATCH_ROWS + 1).map(|row| read_row(row)).collect();
    let outcomes = service
        .links()
        .edit_many(&caller, workspace.as_deref(), dry_run.unwrap_or(false), rows)
        .await?;
    Ok(reply(outcomes))
}

/// Erase up to 1,000 links for good
#[utoipa::path(
    post, path = "/v1/batch/erase", tag = "links", params(BatchQuery), request_body = EraseBatchRequest,
    responses((status = 200, description = "A result for each row", body = BatchReply))
)]
pub async fn erase_links(
    Call(service, caller): Call,
    Query(BatchQuery { workspace, dry_run }): Query<BatchQuery>,
    JsonBody(request): JsonBody<EraseBatchRequest>,
) -> Result<Json<BatchReply>> {
    let rows = request.links.iter().take(MAX_BATCH_ROWS + 1);
    let rows = rows.map(|row| parse_json(row.get().as_bytes())).collect();
    let dry_run = dry_run.unwrap_or(false);
    Ok(reply(service.links().erase_many(&caller, workspace.as_deref(), dry_run, rows).await?))
}

fn reply(outcomes: Vec<Result<linnet_service::Result<Edited>, Problem>>) -> Json<BatchReply> {
    let results = outcomes.into_iter().map(|row| match row {
        Ok(Ok(Edited { details, changed })) => RowReply {
            status: StatusCode::OK.as_u16(),
            link: Some(details.into()),
            error: None,
            changed,
            kept: Vec::new(),
        },
        Ok(Err(error)) => failed_row(ApiError::from(error).0),
        Err(problem) => failed_row(problem),
    });
    Json(BatchReply { results: results.collect() })
}

/// List the workspace's tags, with the number of links that have each
#[utoipa::path(
    get, path = "/v1/tags", tag = "tags", params(WorkspacePage),
    responses((status = 200, description = "The tags", body = TagsReply))
)]
pub async fn list_tags(
    Call(service, caller): Call,
    Query(WorkspacePage { workspace, cursor }): Query<WorkspacePage>,
) -> Result<Json<TagsReply>> {
    let page = service.links().tags(&caller, workspace.as_deref(), cursor.as_deref()).await?;
    Ok(Json(paged(page, |(tag, links)| TagReply { name: tag.to_string(), links })))
}

/// Rename a tag on every link, or merge it into another
#[utoipa::path(
    patch, path = "/v1/tags/{tag}", tag = "tags",
    params(("tag" = String, Path, example = "print"), TagChangeQuery), request_body = RenameTagRequest,
    responses((status = 200, description = "One step", body = TagChangeReply))
)]
pub async fn rename_tag(
    Call(service, caller): Call,
    Segment(tag): Segment,
    Query(query): Query<TagChangeQuery>,
    JsonBody(RenameTagRequest { name }): JsonBody<RenameTagRequest>,
) -> Result<Json<TagChangeReply>> {
    change_tag(&service, &caller, tag, query, Some(&name)).await
}

/// Take a tag off every link
#[utoipa::path(
    delete, path = "/v1/tags/{tag}", tag = "tags",
    params(("tag" = String, Path, example = "print"), TagChangeQuery),
    responses((status = 200, description = "One step", body = TagChangeReply))
)]
pub async fn remove_tag(
    Call(service, caller): Call,
    Segment(tag): Segment,
    Query(query): Query<TagChangeQuery>,
) -> Result<Json<TagChangeReply>> {
    change_tag(&service, &caller, tag, query, None).await
}

async fn change_tag(
    service: &Service,
    caller: &Caller,
    in_path: String,
    TagChangeQuery { tag, workspace, cursor }: TagChangeQuery,
    new_name: Option<&str>,
) -> Result<Json<TagChangeReply>> {
    if in_path == "-" && tag.is_none() {
        return Err(ApiError(Problem::bad_request(
            "invalid_query",
            "with - in the path, give the tag as ?tag=",
        )));
    }
    let tag = in_path_or_query("tag", in_path, tag).map_err(ApiError)?;
    let step =
        service.links().change_tag(caller, workspace.as_deref(), &tag, new_name, cursor.as_deref());
    let TagStep { changed, failed, next } = step.await?;
    let failed = failed.into_iter().map(|(link, error)| {
        let LinkName { code, domain } = LinkName::from(&link);
        FailedLink { code, domain, error: ApiError::from(error).0.into() }
    });
    Ok(Json(TagChangeReply {
        changed,
        failed: failed.collect(),
        next_cursor: next.map(|next| next.to_string()),
    }))
}

/// In two steps, since an error in a flattened struct would not name its field.
fn read_row(row: &RawValue) -> Result<LinkEdit, Problem> {
    let NamedRow { code, domain, external_id, edit } = parse_json(row.get().as_bytes())?;
    let edit = serde_path_to_error::deserialize(Value::Object(edit))
        .map_err(|error| Problem::bad_request("invalid_field", error))?;
    Ok(LinkEdit { name: RowName { code, domain, external_id }, edit })
}
