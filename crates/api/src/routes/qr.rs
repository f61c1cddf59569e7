//! QR codes.

use std::collections::HashSet;

use axum::http::StatusCode;
use axum::response::Response;
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::Role;
use linnet_http::qr::{self, QrZip};
use linnet_runtime::Problem;
use linnet_service::{ErrorKind, LinkName, MAX_BATCH_ROWS, Platform, ServiceError};
use linnet_wire::{QrCodesRequest, QrQuery};

use crate::{ApiError, Call, JsonBody, Query, Result, Segment, link_name};

const READS_AT_ONCE: usize = 64;

/// Get a link's QR code
#[utoipa::path(
    get, path = "/v1/links/{code}/qr", operation_id = "link_qr", tag = "links",
    params(("code" = String, Path, example = "menu"), QrQuery),
    responses((status = 200, description = "The short link, as an image", content((File = "image/svg+xml"), (File = "image/png"))))
)]
pub async fn one(
    Call(service, caller): Call,
    Segment(code): Segment,
    Query(query): Query<QrQuery>,
) -> Result<Response> {
    let name = link_name(code, query.code.clone(), query.domain.clone()).map_err(ApiError)?;
    qr::of_link(&service, &service.links().reachable(&caller, &name).await?, &query).await
}

/// Get many QR codes as one ZIP
#[utoipa::path(
    post, path = "/v1/qr-codes", operation_id = "qr_codes", tag = "links",
    request_body = QrCodesRequest,
    responses((status = 200, description = "An image for each link, named by its code", content((File = "application/zip"))))
)]
pub async fn many(
    Call(service, caller): Call,
    JsonBody(request): JsonBody<QrCodesRequest>,
) -> Result<Response> {
    caller.require_role(Role::Read, "getting many QR codes")?;
    let (codes, options) = request.into_parts();
    if codes.len() > MAX_BATCH_ROWS {
        return Err(ServiceError::too_many("codes", MAX_BATCH_ROWS).into());
    } else if codes.is_empty() {
        return Err(ApiError(Problem::bad_request("invalid_field", "codes may not be empty")));
    }
    let read = async |code: String| {
        let name = LinkName { code, domain: options.domain.clone() };
        let found =
            ErrorKind::LinkNotFound.to_none(service.links().reachable(&caller, &name).await)?;
        let detail = format!("no link has the code {:?}", name.code);
        found.ok_or_else(|| ApiError(Problem::new(StatusCode::NOT_FOUND, "link_not_found", detail)))
    };
    let reads: Vec<_> = codes.into_iter().map(read).collect();
    let mut links: Vec<_> = stream::iter(reads).buffered(READS_AT_ONCE).try_collect().await?;
    let mut seen = HashSet::new();
    links.retain(|link| seen.insert(link.id.clone()));

    // They share a domain, which must have any logo that is asked for.
    service.domains().qr_style(&links[0], options.logo == Some(true)).await?;

    // One of Lambda's answers holds 6 MB, as base64.
    let most = if service.policy().platform == Platform::Aws { 4 } else { 64 };
    let mut zip = QrZip::default();
    let mut bytes = zip.add(&service, &mut links, &options, most << 20).await?;
    if !links.is_empty() {
        let detail = format!("these codes would take more than {most} MB; ask for fewer at a time");
        return Err(ApiError(Problem::bad_request("too_many_entries", detail)));
    }
    bytes.extend(zip.end());
    Ok(qr::zip_response(bytes))
}

#[derive(utoipa::ToSchema)]
#[schema(value_type = String, format = Binary, as = BinaryFile)]
#[expect(dead_code, reason = "it only carries a description")]
struct File(Vec<u8>);
