//! Branded domains.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use linnet_domain::{BrandedDomain, DomainState};
use linnet_service::{Dns, DomainName, NewDomain, Service};
use linnet_wire::{
    ClaimRequest, DomainEditRequest, DomainReply, DomainsReply, InWorkspace, RecordReply,
};

use crate::{ApiError, Authenticated, JsonBody, NamedDomain, Query};

/// Claim a branded domain
#[utoipa::path(
    post, path = "/v1/domains", operation_id = "claim_domain", tag = "domains",
    params(InWorkspace), request_body = ClaimRequest,
    responses((status = 201, description = "The claim, with the TXT record to publish", body = DomainReply))
)]
pub async fn claim(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<ClaimRequest>,
) -> Result<(StatusCode, Json<DomainReply>), ApiError> {
    let ClaimRequest { host, root_url, not_found_url, workspace: in_body, skip_verification } =
        request;
    let new = NewDomain {
        name: DomainName { host, workspace: in_body.or(workspace) },
        targets: DomainEditRequest { root_url, not_found_url },
        skip_verification: skip_verification.unwrap_or(false),
    };
    let claim = service.domains().claim(&caller, &new).await?;
    Ok((StatusCode::CREATED, Json(reply(claim))))
}

/// Verify a domain, or revive a retired one
#[utoipa::path(
    post, path = "/v1/domains/{host}/verify", operation_id = "verify_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace),
    responses((status = 200, description = "The domain, with what remains to do", body = DomainReply))
)]
pub async fn verify(
    State(service): State<Service>,
    Extension(dns): Extension<Dns>,
    Authenticated(caller): Authenticated,
    NamedDomain(name): NamedDomain,
) -> Result<Json<DomainReply>, ApiError> {
    Ok(Json(reply(service.domains().verify(&caller, dns, &name).await?)))
}

/// List domains
#[utoipa::path(
    get, path = "/v1/domains", operation_id = "list_domains", tag = "domains",
    params(InWorkspace),
    responses((status = 200, description = "All of them", body = DomainsReply))
)]
pub async fn list(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<DomainsReply>, ApiError> {
    let domains = service.domains().list(&caller, workspace.as_deref()).await?;
    Ok(Json(DomainsReply { domains: domains.into_iter().map(reply).collect() }))
}

/// Change where a domain's root and unknown codes lead
#[utoipa::path(
    patch, path = "/v1/domains/{host}", operation_id = "change_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace), request_body = DomainEditRequest,
    responses((status = 200, description = "The domain as it is now", body = DomainReply))
)]
pub async fn change(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    NamedDomain(name): NamedDomain,
    JsonBody(request): JsonBody<DomainEditRequest>,
) -> Result<Json<DomainReply>, ApiError> {
    Ok(Json(reply(service.domains().change(&caller, &name, &request).await?)))
}

/// Retire a domain
#[utoipa::path(
    delete, path = "/v1/domains/{host}", operation_id = "retire_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace),
    responses((status = 204, description = "Its links answer 410"))
)]
pub async fn retire(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    NamedDomain(name): NamedDomain,
) -> Result<StatusCode, ApiError> {
    service.domains().retire(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn reply(domain: BrandedDomain) -> DomainReply {
    DomainReply {
        next_steps: next_steps(&domain),
        host: domain.host.to_string(),
        workspace: domain.workspace.to_string(),
        status: domain.state.to_string(),
        verification: RecordReply {
            r#type: "TXT".to_owned(),
            name: domain.challenge_name(),
            value: domain.challenge,
        },
        root_url: domain.root_url.map(|url| url.to_string()),
        not_found_url: domain.not_found_url.map(|url| url.0.to_string()),
        created_at: domain.created_at,
        verified_at: domain.verified_at,
    }
}

fn next_steps(domain: &BrandedDomain) -> Vec<String> {
    let host = &domain.host;
    match domain.state {
        DomainState::Pending | DomainState::Retired => vec![
            format!(
                "Publish a TXT record at {} with the value {}",
                domain.challenge_name(),
                domain.challenge
            ),
            format!("Call POST /v1/domains/{host}/verify"),
        ],
        DomainState::Active => vec![
            format!("Get a certificate that covers {host}; on AWS, from ACM in us-east-1"),
            format!(
                "On AWS, update the stack with that CertificateArn, and {host} at the end of DomainNames"
            ),
            format!(
                "Point the DNS of {host} at the stack's DistributionDomainName, or at the proxy in front of linnet serve"
            ),
        ],
    }
}
