//! `GET` and `HEAD` of any path outside the API. The answer is a redirect, or else a page.

use std::borrow::Cow;

use axum::http::header::{ACCEPT_LANGUAGE, REFERER, USER_AGENT};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::pass::Attempt;
use linnet_domain::staleness::CdnLifetime;
use linnet_domain::{Answer, Brand, Destination, Host, LogLine, Lookup, Remark, Visitor, pass};
use linnet_runtime::{Viewer, header_text};
use linnet_visitor_pages::Notice;

use crate::admission::{self, Admission, Clearance};
use crate::resolve::{Found, NOT_STORED, NoRedirect, redirect};
use crate::{ClickSource, Redirector};

/// Tells CloudFront which variant or rule was served, or that the answer is no click. An edge function
/// moves it into the log line.
const VARIANT_HEADER: &str = "x-linnet-variant";
const MAX_CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

impl Redirector {
    pub async fn visit(&self, viewer: &Viewer, request: &Parts) -> Response {
        let host = match self.visited_host(&viewer.host).await {
            Ok(host) => host,
            Err(cause) => return Notice::from(cause).show(&Brand::default(), &request.headers),
        };
        match self.redirect_or_page(host.as_ref(), viewer, request).await {
            Ok(response) => response,
            Err(notice) => Box::pin(self.branded(notice, host.as_ref(), &request.headers)).await,
        }
    }

    async fn visited_host(&self, header: &str) -> Result<Option<Host>, NoRedirect> {
        Ok(match self.branded_host(header) {
            None if self.is_base_branded().await? => Host::from_header(header),
            host => host,
        })
    }

    /// The host of a request, unless it is the base URL's or an IP address.
    pub(crate) fn branded_host(&self, header: &str) -> Option<Host> {
        let host = Some(header)
            .filter(|header| *header != self.base_url.authority())
            .and_then(Host::from_header);
        host.filter(|host| self.base_url.may_be_branded(host))
    }

    pub(crate) fn destination<'a>(
        &self,
        found: &'a Found,
        viewer: &Viewer,
        headers: &HeaderMap,
        query: &str,
    ) -> Destination<'a> {
        // Only a rule needs the country now. For reports, the click log looks it up later.
        let needs_country = viewer.country.is_empty() && !found.link.routing.rules.is_empty();
        let lookup = self.countries.as_ref().filter(|_| needs_country);
        let looked_up = lookup.zip(viewer.address).and_then(|(lookup, address)| lookup(address));
        found.link.destination(&Visitor {
            address: viewer.address,
            country: looked_up.as_deref().unwrap_or(&viewer.country),
            user_agent: &header_text(headers, USER_AGENT),
            accept_language: &header_text(headers, ACCEPT_LANGUAGE),
            query,
            extra_path: found.extra_path.as_deref(),
        })
    }

    /// A redirect that is no click.
    pub(crate) fn uncounted(&self, location: &str) -> Response {
        self.remarked(Remark::Uncounted, location)
    }

    pub(crate) fn remarked(&self, remark: Remark, location: &str) -> Response {
        self.with_note_for_edge(
            Some(remark.into_str()),
            redirect(StatusCode::FOUND, location, NOT_STORED),
        )
    }

    async fn redirect_or_page(
        &self,
        host: Option<&Host>,
        viewer: &Viewer,
        request: &Parts,
    ) -> Result<Response, Notice> {
        let path = request.uri.path();
        let preview = Lookup::from_preview_path(path);
        if preview.is_some()
            && let (_, Some(found)) = Box::pin(self.find(host, preview.as_ref())).await?
        {
            return Err(Box::pin(self.preview(&found)).await?);
        }
        // An extra path may end in a plus too.
        let found = match self.find(host, Lookup::from_path(path).as_ref()).await? {
            (_, Some(found)) => found,
            (_, None) if preview.is_some() => return Err(Notice::Unknown),
            (site, None) => {
                let site = site.filter(|site| site.host != *self.base_url.host());
                return Box::pin(self.without_link(&site, viewer, request)).await;
            }
        };

        let mut query = Cow::Borrowed(request.uri.query().unwrap_or_default());
        if admission::has_gate(&found.link) {
            query = pass::removed_from(&query).into();
        }
        match self.admit(&found, Clearance::of(&found, viewer, request)).await? {
            Admission::Again => Ok(self
                .uncounted(&self.destination(&found, viewer, &request.headers, &query).location)),
            Admission::Granted => Ok(self.click(&found, viewer, request, &query).await),
            Admission::Fallback(target) => Ok(self.uncounted(target.as_str())),
            Admission::Withheld => {
                let asked = request.uri.query().unwrap_or_default();
                let visit = pass::way_back(path, asked, &header_text(&request.headers, REFERER));
                let attempt = Attempt::random(&mut rand::rng());
                Err(Notice::gate(&found.link, &self.base_url, visit, attempt, None))
            }
        }
    }

    async fn click(
        &self,
        found: &Found,
        viewer: &Viewer,
        request: &Parts,
        query: &str,
    ) -> Response {
        let Destination { location, note } =
            self.destination(found, viewer, &request.headers, query);
        let source = &self.click_source;
        if request.method == Method::GET {
            // The aggregator ignores a link that is newer than its click, and clocks differ a little.
            let at = found.link.origin.stored_at.clamp(found.at, found.at + MAX_CLOCK_SKEW);
            let line = || log_line(request, viewer, at, found.status(), note.as_deref());
            source.record(Answer::Link(&found.link), line).await;
        }
        let response = redirect(found.status(), &location, cache_control(found, source));
        self.with_note_for_edge(note.as_deref(), response)
    }

    async fn preview(&self, found: &Found) -> Result<Notice, NoRedirect> {
        let targets = match self.admit(found, Clearance::to_look_at(&found.link)).await? {
            Admission::Granted | Admission::Again => {
                found.link.routing.served_targets().cloned().collect()
            }
            Admission::Fallback(target) => [target.clone()].into(),
            Admission::Withheld => [].into(),
        };
        Ok(Notice::preview(&found.link, targets, &self.base_url))
    }

    /// A page goes out without its brand rather than not at all.
    async fn branded(&self, notice: Notice, host: Option<&Host>, headers: &HeaderMap) -> Response {
        if !matches!(notice, Notice::Unavailable)
            && let Ok(site) = self.finder.site(host).await
            && let Ok(settings) = self.finder.settings(&site).await
        {
            return notice.show(&settings.brand, headers);
        }
        notice.show(&Brand::default(), headers)
    }

    fn with_note_for_edge(&self, note: Option<&str>, response: Response) -> Response {
        match note.filter(|_| matches!(self.click_source, ClickSource::Edge)) {
            Some(note) => ([(VARIANT_HEADER, note)], response).into_response(),
            None => response,
        }
    }
}

/// Browsers may never cache a redirect. CloudFront may, if it logs the clicks itself, the answer is the
/// same for everyone, and the code was exact. An inexact one, such as `/MENU`, could become another
/// link's.
fn cache_control(found: &Found, click_source: &ClickSource) -> HeaderValue {
    if found.is_inexact_match
        || !found.link.is_plain()
        || !matches!(click_source, ClickSource::Edge)
    {
        return NOT_STORED;
    }
    let CdnLifetime { s_maxage, stale_if_error } =
        CdnLifetime::until(found.link.access.expires_at, found.at);
    if s_maxage == 0 {
        return NOT_STORED;
    }
    let directives =
        format!("public, max-age=0, s-maxage={s_maxage}, stale-if-error={stale_if_error}");
    directives.try_into().unwrap_or(NOT_STORED)
}

pub(crate) fn log_line<'a>(
    request: &'a Parts,
    viewer: &'a Viewer,
    at: Timestamp,
    status: StatusCode,
    note: Option<&'a str>,
) -> LogLine<'a> {
    LogLine {
        at,
        address: viewer.address,
        status: status.as_u16(),
        method: request.method.as_str(),
        host: viewer.host.as_str().into(),
        path: request.uri.path(),
        query: request.uri.query().unwrap_or_default().into(),
        user_agent: header_text(&request.headers, USER_AGENT),
        referrer: header_text(&request.headers, REFERER),
        result_type: "Miss",
        country: viewer.country.as_str().into(),
        variant: note.unwrap_or_default().into(),
        remark: admission::is_prefetch(&request.headers).then_some(Remark::Prefetch),
    }
}
