//! What an import needs besides making links.

use axum::http::StatusCode;
use axum::{Extension, Json};
use linnet_archive::Archive;
use linnet_service::{LinkName, RecentImport, UndoStep};
use linnet_wire::{
    ImportReply, ImportsReply, InWorkspace, KeptLink, PastVisitsReply, PastVisitsRequest, RunQuery,
    RunReply, UndoQuery, UndoReply, WhichLink,
};

use crate::{Call, JsonBody, NamedLink, Query, Result, Segment};

/// Begin an import that can be undone
#[utoipa::path(
    post, path = "/v1/imports", operation_id = "start_import", tag = "imports", params(RunQuery),
    responses((status = 201, description = "The new run", body = RunReply))
)]
pub async fn start(
    Call(service, caller): Call,
    Query(RunQuery { workspace, source }): Query<RunQuery>,
) -> Result<(StatusCode, Json<RunReply>)> {
    let run = service
        .links()
        .start_import(&caller, workspace.as_deref(), source.as_deref(), None)
        .await?;
    Ok((StatusCode::CREATED, Json(RunReply { run: run.to_string() })))
}

/// List the imports that can still be undone
#[utoipa::path(
    get, path = "/v1/imports", operation_id = "list_imports", tag = "imports", params(InWorkspace),
    responses((status = 200, description = "Newest first", body = ImportsReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<ImportsReply>> {
    let imports = service.links().recent_imports(&caller, workspace.as_deref()).await?;
    let reply = |RecentImport { run, links, has_changes }| ImportReply {
        run: run.id.to_string(),
        workspace: run.workspace.map(|name| name.to_string()),
        source: run.source,
        started_at: run.started_at,
        links,
        has_changes,
    };
    Ok(Json(ImportsReply { imports: imports.into_iter().map(reply).collect() }))
}

/// Take back what an import made or changed, except what has been clicked or edited since
#[utoipa::path(
    post, path = "/v1/imports/{run}/undo", operation_id = "undo_import", tag = "imports",
    params(("run" = String, Path, example = "k7PqW2mXc9Rt"), UndoQuery),
    responses((status = 200, description = "One step", body = UndoReply))
)]
pub async fn undo(
    Call(service, caller): Call,
    Segment(run): Segment,
    Query(UndoQuery { cursor, dry_run }): Query<UndoQuery>,
) -> Result<Json<UndoReply>> {
    let step =
        service.links().undo_import(&caller, &run, cursor.as_deref(), dry_run.unwrap_or(false));
    let UndoStep { removed, restored, kept, next, wait_seconds } = step.await?;
    let kept = kept.into_iter().map(|(details, reason)| {
        let LinkName { code, domain } = LinkName::from(&details.link.key);
        KeptLink { code, domain, short_url: details.short_url, reason: reason.to_string() }
    });
    let next_cursor = next.map(|next| next.to_string());
    Ok(Json(UndoReply { removed, restored, kept: kept.collect(), next_cursor, wait_seconds }))
}

/// Put an imported link's visits at its old service into the dated reports
#[utoipa::path(
    post, path = "/v1/links/{code}/past-visits", operation_id = "add_past_visits", tag = "imports",
    params(("code" = String, Path, example = "menu"), WhichLink), request_body = PastVisitsRequest,
    responses((status = 200, description = "They are in the reports", body = PastVisitsReply))
)]
pub async fn add_past_visits(
    Extension(archive): Extension<Archive>,
    Call(service, caller): Call,
    NamedLink(name): NamedLink,
    JsonBody(request): JsonBody<PastVisitsRequest>,
) -> Result<Json<PastVisitsReply>> {
    let added = service.analytics().add_past_visits(&caller, &archive, &name, &request).await?;
    Ok(Json(PastVisitsReply { added }))
}
