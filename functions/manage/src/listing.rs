use axum::Json;
use axum::extract::State;
use linnet_api::link::LinksReply;
use linnet_api::{ApiError, Authenticated, Query};
use linnet_service::{ListRequest, Service};
use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// 50 by default, at most 1,000.
    limit: Option<usize>,
    cursor: Option<String>,
    tag: Option<String>,
    /// Words that are all in the code, the title or the targets, in any case.
    q: Option<String>,
    /// `active`, `scheduled`, `expired`, `disabled`, `blocked` or `retired`.
    status: Option<String>,
    domain: Option<String>,
    /// With `status=active`, the links that are about to expire.
    expires_before: Option<String>,
    /// A key's id.
    created_by: Option<String>,
    external_id: Option<String>,
    /// For the root key.
    workspace: Option<String>,
    /// For the root key: the links that were made without a key.
    anonymous: Option<bool>,
}

/// List the workspace's links, newest first
#[utoipa::path(
    get, path = "/v1/links", operation_id = "list_links", tag = "links",
    params(Parameters),
    responses((status = 200, description = "A page of links", body = LinksReply))
)]
pub async fn list(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(parameters): Query<Parameters>,
) -> Result<Json<LinksReply>, ApiError> {
    Ok(Json(service.list_links(&caller, &parameters.into()).await?.into()))
}

impl From<Parameters> for ListRequest {
    fn from(parameters: Parameters) -> Self {
        let Parameters {
            limit,
            cursor,
            tag,
            q,
            status,
            domain,
            expires_before,
            created_by,
            external_id,
            workspace,
            anonymous,
        } = parameters;
        let anonymous = anonymous.unwrap_or(false);
        Self {
            workspace,
            anonymous,
            limit,
            cursor,
            tag,
            search: q,
            status,
            domain,
            expires_before,
            created_by,
            external_id,
        }
    }
}
