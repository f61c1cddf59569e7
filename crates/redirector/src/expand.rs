//! `GET /v1/links/{code}`: the visitor's answer, for programs. Not cached and not counted.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use linnet_domain::{Domain, Lookup, path_segment};
use linnet_runtime::{Problem, Viewer};
use serde::Deserialize;

use crate::Redirector;
use crate::admission::{Admission, Clearance};
use crate::resolve::{NOT_STORED, NoRedirect, Site, redirect};

/// Other parameters are a visitor's.
#[derive(Deserialize)]
struct Parameters {
    domain: Option<String>,
    code: Option<String>,
}

pub async fn expand(
    State(redirector): State<Arc<Redirector>>,
    Extension(viewer): Extension<Viewer>,
    headers: HeaderMap,
    uri: Uri,
) -> Result<Response, Problem> {
    if redirector.finder.site(redirector.branded_host(&viewer.host).as_ref()).await?.is_some() {
        return Err(Problem::not_on_this_domain());
    }
    let query = uri.query().unwrap_or_default();
    let Parameters { domain, code } = serde_html_form::from_str(query)
        .map_err(|error| Problem::bad_request("invalid_query", error))?;
    let path = uri.path().strip_prefix("/v1/links").unwrap_or_default();
    let named = code
        .filter(|code| path == "/-" && !code.is_empty())
        .map(|code| format!("/{}", path_segment(&code)));
    let lookup = Lookup::from_path(named.as_deref().unwrap_or(path));
    let site = named_site(&redirector, domain).await?;
    let found =
        redirector.finder.resolve(&site, lookup.as_ref()).await?.ok_or(NoRedirect::Unknown)?;

    match redirector.admit(&found, Clearance::to_look_at(&found.link)).await? {
        Admission::Granted | Admission::Again => {}
        Admission::Fallback(target) => {
            return Ok(redirect(StatusCode::FOUND, target.as_str(), NOT_STORED));
        }
        Admission::Withheld => {
            let detail =
                "the link has a password or a click limit, so only a visit gives its target";
            return Err(Problem::new(StatusCode::FORBIDDEN, "link_protected", detail));
        }
    }
    let is_ours =
        |pair: &str| pair.starts_with("domain=") || (named.is_some() && pair.starts_with("code="));
    let visitors_pairs: Vec<_> = query.split('&').filter(|pair| !is_ours(pair)).collect();
    let destination = redirector.destination(&found, &viewer, &headers, &visitors_pairs.join("&"));
    Ok(redirect(found.status(), &destination.location, NOT_STORED))
}

async fn named_site(redirector: &Redirector, domain: Option<String>) -> Result<Site, Problem> {
    let Some(host) = domain.filter(|host| !host.is_empty()) else { return Ok(None) };
    let host = host
        .parse()
        .map_err(|error| Problem::bad_request("invalid_host", format!("domain {error}")))?;
    let Domain::Branded(host) = redirector.base_url.domain_named(host) else { return Ok(None) };
    let domain = redirector.finder.directory.domain_now(&host).await.map_err(NoRedirect::from)?;
    Ok(Some(domain.ok_or(NoRedirect::Unknown)?))
}

impl From<NoRedirect> for Problem {
    fn from(cause: NoRedirect) -> Self {
        match cause {
            NoRedirect::Unknown => {
                Self::new(StatusCode::NOT_FOUND, "link_not_found", "no link has this code")
            }
            NoRedirect::NotStarted => {
                Self::new(StatusCode::NOT_FOUND, "link_not_found", "the link has not started yet")
            }
            NoRedirect::Expired | NoRedirect::Disabled | NoRedirect::Blocked => {
                Self::new(StatusCode::GONE, "link_gone", "the link has expired or was stopped")
            }
            NoRedirect::UsedUp => Self::new(StatusCode::GONE, "link_gone", "the link is used up"),
            NoRedirect::Unavailable => Self::new(
                StatusCode::SERVICE_UNAVAILABLE,
                "unavailable",
                "the database is unavailable; try again",
            ),
        }
    }
}
