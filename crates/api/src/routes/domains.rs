//! Branded domains.

use axum::http::StatusCode;
use axum::{Extension, Json};
use futures_util::future::try_join_all;
use linnet_domain::{BrandedDomain, DomainSettings, DomainState};
use linnet_service::{Dns, DomainName, NewDomain, Service, brand_body};
use linnet_wire::{
    AnyDomainReply, BrandBody, ClaimRequest, DefaultDomainReply, DomainEditRequest, DomainReply,
    DomainSettingsReply, DomainsReply, InWorkspace, RecordReply,
};

use crate::{Call, JsonBody, NamedDomain, Query, Result};

/// Claim a branded domain
#[utoipa::path(
    post, path = "/v1/domains", operation_id = "claim_domain", tag = "domains",
    params(InWorkspace), request_body = ClaimRequest,
    responses((status = 201, description = "The claim, with the TXT record to publish", body = DomainReply))
)]
pub async fn claim(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
    JsonBody(request): JsonBody<ClaimRequest>,
) -> Result<(StatusCode, Json<DomainReply>)> {
    let ClaimRequest { host, root_url, not_found_url, workspace: in_body, skip_verification } =
        request;
    let new = NewDomain {
        name: DomainName { host, workspace: in_body.or(workspace), revision: None },
        settings: DomainEditRequest { root_url, not_found_url, ..DomainEditRequest::default() },
        skip_verification: skip_verification.unwrap_or(false),
    };
    let claim = service.domains().claim(&caller, &new).await?;
    Ok((StatusCode::CREATED, Json(reply(&service, claim).await?)))
}

/// Verify a domain, or revive a retired one
#[utoipa::path(
    post, path = "/v1/domains/{host}/verify", operation_id = "verify_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace),
    responses((status = 200, description = "The domain, with what remains to do", body = DomainReply))
)]
pub async fn verify(
    Call(service, caller): Call,
    Extension(dns): Extension<Dns>,
    NamedDomain(name): NamedDomain,
) -> Result<Json<DomainReply>> {
    Ok(Json(reply(&service, service.domains().verify(&caller, dns, &name).await?).await?))
}

/// List domains
#[utoipa::path(
    get, path = "/v1/domains", operation_id = "list_domains", tag = "domains",
    params(InWorkspace),
    responses((status = 200, description = "All of them", body = DomainsReply))
)]
pub async fn list(
    Call(service, caller): Call,
    Query(InWorkspace { workspace }): Query<InWorkspace>,
) -> Result<Json<DomainsReply>> {
    let domains = service.domains().list(&caller, workspace.as_deref()).await?;
    let replies = domains.into_iter().map(|domain| reply(&service, domain));
    Ok(Json(DomainsReply { domains: try_join_all(replies).await? }))
}

/// Read a domain
#[utoipa::path(
    get, path = "/v1/domains/{host}", operation_id = "read_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com", description = "For root, `default` is the default domain"), InWorkspace),
    responses((status = 200, description = "The domain", body = AnyDomainReply))
)]
pub async fn read(
    Call(service, caller): Call,
    NamedDomain(name): NamedDomain,
) -> Result<Json<AnyDomainReply>> {
    let domains = service.domains();
    Ok(Json(if domains.is_default(&name.host) {
        default_reply(&service, &domains.default_domain(&caller).await?.settings).await?
    } else {
        AnyDomainReply::Branded(
            reply(&service, domains.own_claim(&caller, &name).await?).await?.into(),
        )
    }))
}

/// Change a domain's settings
#[utoipa::path(
    patch, path = "/v1/domains/{host}", operation_id = "change_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com", description = "For root, `default` is the default domain"), InWorkspace),
    request_body = DomainEditRequest,
    responses((status = 200, description = "The domain", body = AnyDomainReply))
)]
pub async fn change(
    Call(service, caller): Call,
    NamedDomain(name): NamedDomain,
    JsonBody(request): JsonBody<DomainEditRequest>,
) -> Result<Json<AnyDomainReply>> {
    let domains = service.domains();
    Ok(Json(if domains.is_default(&name.host) {
        default_reply(&service, &domains.change_default(&caller, None, &request).await?).await?
    } else {
        AnyDomainReply::Branded(
            reply(&service, domains.change(&caller, &name, &request).await?).await?.into(),
        )
    }))
}

/// Retire a domain
#[utoipa::path(
    delete, path = "/v1/domains/{host}", operation_id = "retire_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace),
    responses((status = 204, description = "Its links answer 410"))
)]
pub async fn retire(
    Call(service, caller): Call,
    NamedDomain(name): NamedDomain,
) -> Result<StatusCode> {
    service.domains().retire(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Release a host that never had a link
#[utoipa::path(
    post, path = "/v1/domains/{host}/release", operation_id = "release_domain", tag = "domains",
    params(("host" = String, Path, example = "go.example.com"), InWorkspace),
    responses((status = 204, description = "It is no longer a domain, and links may lead to it"))
)]
pub async fn release(
    Call(service, caller): Call,
    NamedDomain(name): NamedDomain,
) -> Result<StatusCode> {
    service.domains().release(&caller, &name).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn reply(service: &Service, domain: BrandedDomain) -> Result<DomainReply> {
    Ok(DomainReply {
        next_steps: next_steps(service, &domain),
        warning: service.domains().warning(&domain),
        host: domain.host.to_string(),
        workspace: domain.workspace.to_string(),
        status: domain.state.to_string(),
        verification: RecordReply {
            r#type: "TXT".to_owned(),
            name: domain.challenge_name(),
            value: domain.challenge,
        },
        settings: settings_reply(service, &domain.settings).await?,
        created_at: domain.created_at,
        verified_at: domain.verified_at,
    })
}

async fn default_reply(service: &Service, settings: &DomainSettings) -> Result<AnyDomainReply> {
    let host = service.policy().base_url.host().to_string();
    let settings = settings_reply(service, settings).await?;
    Ok(AnyDomainReply::Default(DefaultDomainReply { host, is_default: true, settings }.into()))
}

async fn settings_reply(
    service: &Service,
    settings: &DomainSettings,
) -> Result<DomainSettingsReply> {
    let denied = service.domains().denied(settings).await?;
    let DomainSettings { root_url, not_found_url, apple_app_site_association, assetlinks, brand } =
        settings;
    let json = |text: &Option<String>| text.as_deref()?.parse().ok();
    let brand = brand_body(brand);
    Ok(DomainSettingsReply {
        root_url: root_url.as_ref().map(ToString::to_string),
        not_found_url: not_found_url.as_ref().map(|url| url.0.to_string()),
        apple_app_site_association: json(apple_app_site_association),
        assetlinks: json(assetlinks),
        brand: Some(brand).filter(|brand| *brand != BrandBody::default()),
        denied: denied.into_iter().map(|(field, _)| field.to_owned()).collect(),
    })
}

fn next_steps(service: &Service, domain: &BrandedDomain) -> Vec<String> {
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
        DomainState::Active => service.domains().setup_steps(host).map(|step| step.text).into(),
    }
}
