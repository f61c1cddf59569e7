use axum::extract::State;
use axum::response::Response;
use linnet_api::{ApiError, Authenticated, QrFormat, Query, Segment};
use linnet_service::{LinkName, Service};
use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    domain: Option<String>,
    #[serde(default)]
    #[param(inline, required = false)]
    format: QrFormat,
}

/// Get a link's QR code
#[utoipa::path(
    get, path = "/v1/links/{code}/qr", operation_id = "link_qr", tag = "links",
    params(("code" = String, Path, example = "menu"), Parameters),
    responses((status = 200, description = "The short link, as an image", content(("image/svg+xml"), ("image/png"))))
)]
pub async fn draw(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Segment(code): Segment,
    Query(Parameters { domain, format }): Query<Parameters>,
) -> Result<Response, ApiError> {
    Ok(format.draw(&service.short_url(&caller, &LinkName { code, domain }).await?))
}
