//! Webhooks.

use axum::Json;
use axum::http::StatusCode;
use linnet_domain::Attempt;
use linnet_service::{Service, WebhookStatus};
use linnet_wire::{
    AttemptReply, DeliveriesReply, FromCursor, InWorkspace, WebhookEditRequest, WebhookReply,
    WebhookRequest, WebhooksReply,
};

use super::paged;
use crate::{Call, JsonBody, Query, Result, Segment};

/// Make a webhook
#[utoipa::path(
    post, path = "/v1/webhooks", operation_id = "create_webhook", tag = "webhooks",
    params(InWorkspace), request_body = WebhookRequest,
    responses((status = 201, description = "The webhook, with its secret", body = WebhookReply))
)]
pub async fn create(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<WebhookRequest>,
) -> Result<(StatusCode, Json<WebhookReply>)> {
    let webhook = service.webhooks().create(&caller, workspace.as_deref(), &request).await?;
    let secret = Some(webhook.secret.reveal().to_owned());
    let status = WebhookStatus { webhook, failure: None, backlog: Default::default() };
    Ok((StatusCode::CREATED, Json(WebhookReply { secret, ..reply(status) })))
}

/// List webhooks
#[utoipa::path(
    get, path = "/v1/webhooks", operation_id = "list_webhooks", tag = "webhooks",
    params(InWorkspace),
    responses((status = 200, description = "All of them, without their secrets", body = WebhooksReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<WebhooksReply>> {
    let webhooks = service.webhooks().statuses(&caller, workspace.as_deref()).await?;
    Ok(Json(WebhooksReply { webhooks: webhooks.into_iter().map(reply).collect() }))
}

/// Read a webhook
#[utoipa::path(
    get, path = "/v1/webhooks/{id}", operation_id = "read_webhook", tag = "webhooks",
    params(("id" = String, Path)),
    responses((status = 200, description = "The webhook", body = WebhookReply))
)]
pub async fn read(Call(service, caller): Call, Segment(id): Segment) -> Result<Json<WebhookReply>> {
    let webhook = service.webhooks().find(&caller, &id).await?;
    Ok(Json(reply(service.webhooks().status(webhook).await?)))
}

/// Change, pause or resume a webhook
#[utoipa::path(
    patch, path = "/v1/webhooks/{id}", operation_id = "change_webhook", tag = "webhooks",
    params(("id" = String, Path)), request_body = WebhookEditRequest,
    responses((status = 200, description = "The webhook as it is now", body = WebhookReply))
)]
pub async fn change(
    Call(service, caller): Call,
    Segment(id): Segment,
    JsonBody(request): JsonBody<WebhookEditRequest>,
) -> Result<Json<WebhookReply>> {
    let webhook = service.webhooks().change(&caller, &id, &request).await?;
    Ok(Json(reply(service.webhooks().status(webhook).await?)))
}

/// Delete a webhook
#[utoipa::path(
    delete, path = "/v1/webhooks/{id}", operation_id = "delete_webhook", tag = "webhooks",
    params(("id" = String, Path)),
    responses((status = 204, description = "Nothing more is sent, waiting or not"))
)]
pub async fn delete(Call(service, caller): Call, Segment(id): Segment) -> Result<StatusCode> {
    service.webhooks().delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List a webhook's attempts to deliver, newest first
#[utoipa::path(
    get, path = "/v1/webhooks/{id}/deliveries", operation_id = "list_deliveries", tag = "webhooks",
    params(("id" = String, Path), FromCursor),
    responses((status = 200, description = "A page of the last 7 days", body = DeliveriesReply))
)]
pub async fn deliveries(
    Call(service, caller): Call,
    Segment(id): Segment,
    Query(FromCursor { cursor }): Query<FromCursor>,
) -> Result<Json<DeliveriesReply>> {
    Ok(Json(paged(
        service.webhooks().attempts(&caller, &id, cursor.as_deref()).await?,
        |attempt| attempt_reply(&service, attempt),
    )))
}

/// Send a test message now
#[utoipa::path(
    post, path = "/v1/webhooks/{id}/test", operation_id = "test_webhook", tag = "webhooks",
    params(("id" = String, Path)),
    responses((status = 200, description = "How it went, well or not", body = AttemptReply))
)]
pub async fn test(Call(service, caller): Call, Segment(id): Segment) -> Result<Json<AttemptReply>> {
    Ok(Json(attempt_reply(&service, service.webhooks().test(&caller, &id).await?)))
}

fn reply(WebhookStatus { webhook, failure, backlog }: WebhookStatus) -> WebhookReply {
    WebhookReply {
        id: webhook.id.to_string(),
        secret: None,
        workspace: webhook.workspace.to_string(),
        url: webhook.url.into(),
        events: webhook.events.iter().map(ToString::to_string).collect(),
        paused: webhook.pause.is_some(),
        pause_reason: webhook.pause.map(|pause| pause.to_string()),
        failure,
        waiting: backlog.first.len(),
        more_waiting: backlog.has_more,
        created_at: webhook.created_at,
        created_by: webhook.created_by.to_string(),
    }
}

fn attempt_reply(service: &Service, attempt: Attempt) -> AttemptReply {
    AttemptReply {
        id: attempt.delivery,
        r#type: attempt.event.to_string(),
        short_url: attempt.link.map(|link| service.policy().base_url.short_url(&link)),
        at: attempt.at,
        attempt: attempt.number,
        delivered: attempt.error.is_none(),
        status: attempt.status,
        error: attempt.error,
        retry_at: attempt.retry_at,
    }
}
