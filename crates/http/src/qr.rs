//! Short links as QR codes. Options that would keep one from scanning are refused.

mod drawing;
mod zip;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use linnet_domain::Link;
use linnet_runtime::Problem;
use linnet_service::{QrStyle, Service};
use linnet_wire::{QrFormat, QrQuery};

pub use self::zip::{MAX_FILES, QrZip};
use crate::ApiError;

/// In its domain's style.
pub async fn of_link(
    service: &Service,
    link: &Link,
    options: &QrQuery,
) -> Result<Response, ApiError> {
    let style = service.domains().qr_style(link, options.logo == Some(true)).await?;
    let short_url = service.policy().base_url.short_url(&link.key);
    let options = options.clone();
    off_thread(move || of_address(&short_url, &options, &style)).await
}

pub fn of_address(
    short_url: &str,
    options: &QrQuery,
    style: &QrStyle,
) -> Result<Response, Problem> {
    let media_type = match options.format {
        QrFormat::Svg => "image/svg+xml",
        QrFormat::Png => "image/png",
    };
    Ok(([(CONTENT_TYPE, media_type)], drawing::draw(short_url, options, style)?).into_response())
}

pub fn zip_response(contents: impl IntoResponse) -> Response {
    ([(CONTENT_TYPE, "application/zip")], contents).into_response()
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
) -> Result<T, ApiError> {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| Err(undrawn(error)))
        .map_err(ApiError)
}

fn undrawn(error: impl std::fmt::Display) -> Problem {
    Problem::new(axum::http::StatusCode::INTERNAL_SERVER_ERROR, "page_failed", error.to_string())
}
