//! Making links.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use linnet_runtime::Problem;
use linnet_service::{
    BatchOptions, Created, Idempotency, MAX_BATCH_ROWS, NewLink, Service, ServiceError,
};
use linnet_wire::{
    BatchQuery, BatchReply, BatchRequest, ClassicCreateReply, CreateRequest, InWorkspace,
    LinkReply, RowReply,
};

use super::failed_row;
use crate::extract::json_body;
use crate::{ApiError, Authenticated, IdempotencyKey, JsonBody, Network, Query};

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
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Network(network): Network,
    IdempotencyKey { key }: IdempotencyKey,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<CreateRequest>,
) -> Result<(StatusCode, Json<LinkReply>), ApiError> {
    let created =
        service.links().create(&caller, network, &NewLink::new(request, workspace, key)).await?;
    Ok((status_of(&created), Json(reply(created))))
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
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Network(network): Network,
    IdempotencyKey { key }: IdempotencyKey,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<CreateRequest>,
) -> Result<(StatusCode, Json<ClassicCreateReply>), ApiError> {
    let created =
        service.links().create(&caller, network, &NewLink::new(request, workspace, key)).await?;
    let (status, link) = (status_of(&created), reply(created));
    Ok((status, Json(ClassicCreateReply { classic_short_url: link.short_url.clone(), link })))
}

/// Make up to 1,000 links
#[utoipa::path(
    post, path = "/v1/batch", tag = "links",
    params(BatchQuery, IdempotencyKey), request_body = BatchRequest,
    responses((status = 200, description = "A result for each row", body = BatchReply))
)]
pub async fn create_links(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    IdempotencyKey { key }: IdempotencyKey,
    Query(BatchQuery { workspace, dry_run }): Query<BatchQuery>,
    JsonBody(request): JsonBody<BatchRequest>,
) -> Result<Json<BatchReply>, ApiError> {
    let idempotency = key.as_deref().map(|key| idempotency_of(&request, key));
    let rows = request.links.iter().enumerate().map(|(index, row)| {
        // A batch's idempotency key gives each row one of its own.
        let key = key.as_ref().map(|key| format!("{key}\n{index}"));
        Ok(NewLink::new(json_body::parse(row.get().as_bytes())?, workspace.clone(), key))
    });
    // One past the limit is enough to be refused, without reading the rest.
    let rows = rows.take(MAX_BATCH_ROWS + 1).collect();
    let options = BatchOptions { workspace, idempotency, dry_run: dry_run.unwrap_or(false) };
    let outcomes = service.links().create_many(&caller, options, rows).await?;
    Ok(Json(BatchReply { results: outcomes.into_iter().map(row_reply).collect() }))
}

fn idempotency_of(batch: &BatchRequest, key: &str) -> Idempotency {
    let rows = batch.links.iter().map(|row| {
        json_body::parse(row.get().as_bytes())
            .map_or_else(|_| row.get().to_owned(), |row| Idempotency::canonical(&row))
    });
    Idempotency::new(key.to_owned(), &rows.collect::<String>())
}

/// What a batch says about one of its rows.
pub fn row_reply(row: Result<Result<Created, ServiceError>, Problem>) -> RowReply {
    match row.and_then(|outcome| outcome.map_err(|error| ApiError::from(error).0)) {
        Ok(created) => RowReply {
            status: status_of(&created).as_u16(),
            changed: created.changed.clone(),
            kept: created.kept.clone(),
            link: Some(reply(created)),
            error: None,
        },
        Err(problem) => failed_row(problem),
    }
}

fn status_of(created: &Created) -> StatusCode {
    if created.is_repeat { StatusCode::OK } else { StatusCode::CREATED }
}

fn reply(Created { details, manage_token, .. }: Created) -> LinkReply {
    LinkReply {
        manage_token: manage_token.map(|token| token.reveal().to_owned()),
        ..LinkReply::from(details)
    }
}
