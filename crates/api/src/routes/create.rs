//! Making links.

use axum::Json;
use axum::http::StatusCode;
use linnet_http::{created_reply, parse_json, row_reply};
use linnet_service::{BatchOptions, Idempotency, MAX_BATCH_ROWS, NewLink};
use linnet_wire::{
    BatchQuery, BatchReply, BatchRequest, ClassicCreateReply, CreateRequest, InWorkspace, LinkReply,
};

use crate::{Call, IdempotencyKey, JsonBody, Network, Query, Result};

/// Make a link
#[utoipa::path(
    post, path = "/v1/links", tag = "links", security((), ("bearer" = []), ("api_key" = [])),
    params(InWorkspace, IdempotencyKey), request_body = CreateRequest,
    responses(
        (status = 201, description = "The new link", body = LinkReply),
        (status = 200, description = "The link that this request made before", body = LinkReply),
    )
)]
pub async fn create_link(
    Call(service, caller): Call,
    Network(network): Network,
    IdempotencyKey { key }: IdempotencyKey,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<CreateRequest>,
) -> Result<(StatusCode, Json<LinkReply>)> {
    let created =
        service.links().create(&caller, network, &NewLink::new(request, workspace, key)).await?;
    let (status, link) = created_reply(created);
    Ok((status, Json(link)))
}

/// Make a link, in the classic form
#[utoipa::path(
    post, path = "/api/shorten", tag = "links", security((), ("bearer" = []), ("api_key" = [])),
    params(InWorkspace, IdempotencyKey), request_body = CreateRequest,
    responses(
        (status = 201, description = "The new link", body = ClassicCreateReply),
        (status = 200, description = "The link that this request made before", body = ClassicCreateReply),
    )
)]
pub async fn shorten(
    Call(service, caller): Call,
    Network(network): Network,
    IdempotencyKey { key }: IdempotencyKey,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<CreateRequest>,
) -> Result<(StatusCode, Json<ClassicCreateReply>)> {
    let created =
        service.links().create(&caller, network, &NewLink::new(request, workspace, key)).await?;
    let (status, link) = created_reply(created);
    Ok((status, Json(ClassicCreateReply { classic_short_url: link.short_url.clone(), link })))
}

/// Make up to 1,000 links
#[utoipa::path(
    post, path = "/v1/batch", tag = "links",
    params(BatchQuery, IdempotencyKey), request_body = BatchRequest,
    responses((status = 200, description = "A result for each row", body = BatchReply))
)]
pub async fn create_links(
    Call(service, caller): Call,
    IdempotencyKey { key }: IdempotencyKey,
    Query(BatchQuery { workspace, dry_run }): Query<BatchQuery>,
    JsonBody(request): JsonBody<BatchRequest>,
) -> Result<Json<BatchReply>> {
    let idempotency = key.as_deref().map(|key| idempotency_of(&request, key));
    let rows = request.links.iter().enumerate().map(|(index, row)| {
        // A batch's idempotency key gives each row one of its own.
        let key = key.as_ref().map(|key| format!("{key}\n{index}"));
        Ok(NewLink::new(parse_json(row.get().as_bytes())?, workspace.clone(), key))
    });
    // One past the limit is enough to be refused, without reading the rest.
    let rows = rows.take(MAX_BATCH_ROWS + 1).collect();
    let options = BatchOptions { workspace, idempotency, dry_run: dry_run.unwrap_or(false) };
    let outcomes = service.links().create_many(&caller, options, rows).await?;
    Ok(Json(BatchReply { results: outcomes.into_iter().map(row_reply).collect() }))
}

fn idempotency_of(batch: &BatchRequest, key: &str) -> Idempotency {
    let rows = batch.links.iter().map(|row| {
        parse_json(row.get().as_bytes())
            .map_or_else(|_| row.get().to_owned(), |row| Idempotency::canonical(&row))
    });
    Idempotency::new(key.to_owned(), &rows.collect::<String>())
}
