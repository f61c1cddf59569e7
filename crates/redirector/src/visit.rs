//! `GET` and `HEAD` of any path outside the API. The answer is a redirect, or else a page.

use axum::http::header::{REFERER, USER_AGENT};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use linnet_domain::staleness::CdnLifetime;
use linnet_domain::{Destination, LogLine, Lookup, VariantName};
use linnet_runtime::{Notice, Viewer, header_text};
use percent_encoding::percent_decode_str;

use crate::resolve::{Found, NOT_STORED, NoRedirect, Site, redirect};
use crate::{ClickSource, Redirector, pages};

/// The edge moves this into its log line, which has no `Location`.
const VARIANT_HEADER: &str = "x-linnet-variant";

impl Redirector {
    pub async fn visit(&self, viewer: &Viewer, request: &Parts) -> Response {
        self.redirect_or_page(viewer, request).await.into_response()
    }

    async fn redirect_or_page(&self, viewer: &Viewer, request: &Parts) -> Result<Response, Notice> {
        let (host, path) = (self.branded_host(&viewer.host), request.uri.path());
        let preview = Lookup::from_preview_path(path);
        let is_preview = preview.is_some();
        let lookup = preview.or_else(|| Lookup::from_path(path));

        let found = match self.resolve_visit(host.as_ref(), lookup.as_ref()).await? {
            (_, Some(found)) if is_preview => {
                return Err(pages::preview(&found.link, &self.base_url));
            }
            (_, None) if is_preview => return Err(NoRedirect::Unknown.into()),
            (site, None) => return without_link(&site, path),
            (_, Some(found)) => found,
        };
        let Destination { location, variant } =
            found.destination(viewer, &request.headers, request.uri.query().unwrap_or_default());
        let source = &self.click_source;
        if request.method == Method::GET {
            source.record(&found.link, || log_line(request, viewer, &found, variant)).await;
        }
        let for_edge = variant
            .filter(|_| matches!(source, ClickSource::Edge))
            .map(|name| [(VARIANT_HEADER, name.as_str())]);
        Ok((for_edge, redirect(found.status(), &location, cache_control(&found, source)))
            .into_response())
    }
}

/// The default domain's root leads to the public page. A branded domain may send its root and its
/// unknown codes elsewhere. None of these is a click.
fn without_link(site: &Site, path: &str) -> Result<Response, Notice> {
    let location = match (site, path) {
        (None, "/" | "/app") => "/app/".to_owned(),
        // AWS does not say whether `/app/{rest+}` takes an empty rest.
        (None, "/app/") => "/app/shorten".to_owned(),
        (None, _) => return Err(NoRedirect::Unknown.into()),
        (Some(domain), "/") => domain.root_url.as_ref().ok_or_else(pages::home)?.to_string(),
        (Some(domain), _) => {
            let target = domain.not_found_url.as_ref().ok_or(NoRedirect::Unknown)?;
            target.with_code(&percent_decode_str(path.trim_start_matches('/')).decode_utf8_lossy())
        }
    };
    Ok(redirect(StatusCode::FOUND, &location, NOT_STORED))
}

/// Browsers never keep a redirect. The CDN may, if it is the one that logs clicks, and if the
/// answer is everyone's and not a guess that a new link could overturn.
fn cache_control(found: &Found, click_source: &ClickSource) -> HeaderValue {
    if found.forgiven || !found.link.is_plain() || !matches!(click_source, ClickSource::Edge) {
        return NOT_STORED;
    }
    let CdnLifetime { s_maxage, stale_if_error } =
        CdnLifetime::until(found.link.expires_at, found.at);
    if s_maxage == 0 {
        return NOT_STORED;
    }
    let directives =
        format!("public, max-age=0, s-maxage={s_maxage}, stale-if-error={stale_if_error}");
    directives.try_into().unwrap_or(NOT_STORED)
}

fn log_line<'a>(
    request: &'a Parts,
    viewer: &'a Viewer,
    found: &Found,
    variant: Option<&'a VariantName>,
) -> LogLine<'a> {
    LogLine {
        // The aggregator ignores a link that is newer than its click, and clocks differ a little.
        at: found.at.max(found.link.stored_at),
        address: viewer.address,
        status: found.status().as_u16(),
        method: request.method.as_str(),
        host: viewer.host.as_str().into(),
        path: request.uri.path(),
        user_agent: header_text(&request.headers, USER_AGENT),
        referrer: header_text(&request.headers, REFERER),
        result_type: "Miss",
        country: viewer.country.as_str().into(),
        variant: variant.map_or("", VariantName::as_str).into(),
    }
}
