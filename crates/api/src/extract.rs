//! Reads a request's credential, path and query. Each failure is a problem reply.

use std::fmt::Display;

use axum::extract::FromRequestParts;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use linnet_domain::Secret;
use linnet_runtime::{Problem, Viewer};
use linnet_service::{Caller, DomainName, LinkName, Service, ServiceError};
use linnet_wire::{InWorkspace, RowName, WhichLink};
use serde::de::DeserializeOwned;
use url::form_urlencoded::{Serializer, parse};
use utoipa::IntoParams;

use crate::{ApiError, Result, Segment};

/// The use cases, and their caller: anonymous if there is neither an `Authorization` nor an `X-Api-Key` header.
pub struct Call(pub Service, pub Caller);

/// The query. Give `T` `deny_unknown_fields`: a mistyped `domain` must not pick another link.
pub struct Query<T>(pub T);

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// With a key: for 24 hours, a retry with the same value and body returns the same link.
    #[param(rename = "Idempotency-Key", max_length = 255)]
    pub key: Option<String>,
}

/// The claim named by `{host}` and `?workspace=`.
pub struct NamedDomain(pub DomainName);

/// The link named by `{code}` and `?domain=`, or by `?external_id=`, on a route with no other parameters.
pub struct NamedLink(pub LinkName);

impl FromRequestParts<Service> for Call {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let header = |name| parts.headers.get(name).map(|value| value.to_str().ok());
        let credential = header(AUTHORIZATION.as_str())
            .map(|text| bearer(text?))
            .or_else(|| header("x-api-key").map(|text| Some(Secret::offered(text?.trim()))))
            .map(|secret| secret.ok_or_else(ServiceError::credential_needed));
        let is_local = parts.extensions.get::<Viewer>().is_some_and(|viewer| viewer.is_local);
        let caller = match credential.transpose()? {
            Some(secret) => service.access().authenticate(&secret).await?,
            None => Caller::anonymous(is_local),
        };
        Ok(Self(service.clone(), caller))
    }
}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let refuse = |why: &dyn Display| {
            Problem::bad_request("invalid_query", format!("in the query, {why}"))
        };
        // Blank parameters are dropped, since a form sends every field.
        let pairs = parse(parts.uri.query().unwrap_or_default().as_bytes());
        let (blank, filled): (Vec<_>, Vec<_>) = pairs.partition(|(_, value)| value.is_empty());
        // Dropping this one would turn a dry run into a real write.
        if blank.iter().any(|(name, _)| name == "dry_run") {
            return Err(refuse(&"dry_run: give true or false"));
        }
        let filled = Serializer::new(String::new()).extend_pairs(filled).finish();
        let fields = serde_html_form::Deserializer::new(parse(filled.as_bytes()));
        serde_path_to_error::deserialize(fields).map(Self).map_err(|error| refuse(&error))
    }
}

impl FromRequestParts<Service> for NamedLink {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self> {
        let Segment(in_path) =
            Segment::from_request_parts(parts, service).await.map_err(ApiError)?;
        let Query(WhichLink { domain, code, external_id, workspace }) =
            Query::from_request_parts(parts, service).await.map_err(ApiError)?;
        if external_id.is_none() && workspace.is_none() {
            return link_name(in_path, code, domain).map(Self).map_err(ApiError);
        } else if in_path != "-" || external_id.is_none() {
            let detail = "external_id needs - in the path in place of a code, and workspace goes only with it";
            return Err(ApiError(Problem::bad_request("invalid_query", detail)));
        }
        let Call(_, caller) = Call::from_request_parts(parts, service).await?;
        let name = RowName { code, domain, external_id };
        Ok(Self(service.links().resolve_name(&caller, workspace.as_deref(), name).await?))
    }
}

pub fn link_name(
    in_path: String,
    in_query: Option<String>,
    domain: Option<String>,
) -> Result<LinkName, Problem> {
    Ok(LinkName { code: in_path_or_query("code", in_path, in_query)?, domain })
}

/// API Gateway decodes `%2F` before it routes, so a name with a slash has to come in the query.
pub fn in_path_or_query(
    parameter: &str,
    in_path: String,
    in_query: Option<String>,
) -> Result<String, Problem> {
    if in_query.is_some() && in_path != "-" {
        let detail = format!("{parameter} in the query needs - in its place in the path");
        return Err(Problem::bad_request("invalid_query", detail));
    }
    Ok(in_query.unwrap_or(in_path))
}

impl<S: Send + Sync> FromRequestParts<S> for NamedDomain {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let Segment(host) = Segment::from_request_parts(parts, state).await?;
        let Query(InWorkspace { workspace }) = Query::from_request_parts(parts, state).await?;
        Ok(Self(DomainName { host, workspace, revision: None }))
    }
}

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let key = parts.headers.get("idempotency-key").map(|header| {
            let key = header.to_str().ok().filter(|key| (1..=255).contains(&key.len()));
            key.ok_or_else(|| {
                Problem::bad_request(
                    "invalid_text",
                    "Idempotency-Key must be 1 to 255 ASCII characters",
                )
            })
        });
        Ok(Self { key: key.transpose()?.map(str::to_owned) })
    }
}

fn bearer(header: &str) -> Option<Secret> {
    let (scheme, secret) = header.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Secret::offered(secret.trim()))
}
