//! Saved UTM values. A name may hold slashes, so it is never in the path.

use axum::Json;
use axum::http::StatusCode;
use linnet_domain::UtmPreset;
use linnet_wire::{InWorkspace, UtmPresetBody, UtmPresetQuery, UtmPresetsReply};

use crate::{Call, JsonBody, Query, Result};

/// List the UTM presets
#[utoipa::path(
    get, path = "/v1/utm-presets", operation_id = "list_utm_presets", tag = "reports", params(InWorkspace),
    responses((status = 200, description = "All of them, by name", body = UtmPresetsReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<UtmPresetsReply>> {
    let presets = service.analytics().utm_presets(&caller, workspace.as_deref()).await?;
    Ok(Json(UtmPresetsReply { presets: presets.into_iter().map(reply).collect() }))
}

/// Save a UTM preset, in place of any of that name
#[utoipa::path(
    put, path = "/v1/utm-presets", operation_id = "save_utm_preset", tag = "reports",
    params(InWorkspace), request_body = UtmPresetBody,
    responses((status = 200, description = "The preset", body = UtmPresetBody))
)]
pub async fn save(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(body): JsonBody<UtmPresetBody>,
) -> Result<Json<UtmPresetBody>> {
    Ok(Json(reply(
        service.analytics().save_utm_preset(&caller, workspace.as_deref(), &body).await?,
    )))
}

/// Remove a UTM preset
#[utoipa::path(
    delete, path = "/v1/utm-presets", operation_id = "remove_utm_preset", tag = "reports", params(UtmPresetQuery),
    responses((status = 204, description = "Links that were made with it stay as they are"))
)]
pub async fn remove(
    Call(service, caller): Call,
    Query(UtmPresetQuery { workspace, name }): Query<UtmPresetQuery>,
) -> Result<StatusCode> {
    service.analytics().remove_utm_preset(&caller, workspace.as_deref(), &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn reply(UtmPreset { name, values }: UtmPreset) -> UtmPresetBody {
    UtmPresetBody::new(name.to_string(), values.map(|value| value.map(|value| value.to_string())))
}
