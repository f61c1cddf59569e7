//! Domains, and where their bare address and unknown codes lead.

use axum::Json;
use linnet_domain::{Domain, DomainSettings, DomainState};
use linnet_service::DomainName;
use linnet_wire::{DomainEditRequest, Patch};
use serde_json::{Value, json};

use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;

pub async fn list(mut call: Call) -> Outcome {
    call.finish_query()?;
    let mut domains = usable(&call).await?;
    domains.sort_by_key(|(domain, _)| *domain != call.home);
    let data = domains.iter().map(|(domain, settings)| {
        json!({"domain": call.authority(domain), "isDefault": *domain == call.home, "redirects": redirects(settings)})
    });
    // A domain here does not fall back on another's settings.
    let fallback = redirects(&DomainSettings::default());
    Ok(Json(
        json!({"domains": {"data": data.into_iter().collect::<Vec<_>>(), "defaultRedirects": fallback}}),
    ))
}

pub async fn set_redirects(mut call: Call, mut body: Input) -> Outcome {
    let domain = call.domain_named(&body.required("domain")?)?;
    let root_url = body.patch("baseUrlRedirect", read_address)?;
    let not_found_url = match (
        body.patch("invalidShortUrlRedirect", read_address)?,
        body.patch("regular404Redirect", read_address)?,
    ) {
        (Patch::Keep, only) | (only, Patch::Keep) => only,
        (one, other) if one.value() == other.value() => one,
        _ => {
            return Err(Error::invalid(
                "regular404Redirect",
                "must equal invalidShortUrlRedirect, since Linnet has one address for both",
            ));
        }
    };
    body.finish().and(call.finish_query())?;

    let edit = DomainEditRequest { root_url, not_found_url, ..DomainEditRequest::default() };
    let domains = call.service.domains();
    Ok(Json(match domain {
        Domain::Default => redirects(&domains.change_default(&call.caller, None, &edit).await?),
        Domain::Branded(host) => {
            let name = DomainName { host: host.to_string(), workspace: None, revision: None };
            redirects(&domains.change(&call.caller, &name, &edit).await?.settings)
        }
    }))
}

/// Those on which the caller can have links. Only root sees the default domain's settings.
pub async fn usable(
    Call { service, caller, .. }: &Call,
) -> Result<Vec<(Domain, DomainSettings)>, Error> {
    let default = match caller.is_root() {
        true => service.domains().default_domain(caller).await?.settings,
        false => DomainSettings::default(),
    };
    let claims = service.domains().list(caller, None).await?.into_iter();
    let branded = (claims.filter(|claim| claim.state == DomainState::Active))
        .map(|claim| (Domain::Branded(claim.host), DomainSettings::clone(&claim.settings)));
    Ok(std::iter::once((Domain::Default, default)).chain(branded).collect())
}

fn read_address(body: &mut Input, name: &str) -> Result<Option<String>, Error> {
    match body.text(name)? {
        Some(url) if url.contains("{DOMAIN}") || url.contains("{ORIGINAL_PATH}") => {
            Err(Error::invalid(
                name,
                "cannot have {DOMAIN} or {ORIGINAL_PATH}; for an unknown code, Linnet fills in {code}",
            ))
        }
        url => Ok(url),
    }
}

fn redirects(DomainSettings { root_url, not_found_url, .. }: &DomainSettings) -> Value {
    let not_found = not_found_url.as_ref().map(|url| url.0.as_str());
    json!({
        "baseUrlRedirect": root_url.as_ref().map(|url| url.as_str()),
        "regular404Redirect": not_found,
        "invalidShortUrlRedirect": not_found,
    })
}
