//! From a host and a path to a live link.

use std::sync::Arc;

use axum::http::header::{ACCEPT_LANGUAGE, CACHE_CONTROL, LOCATION, USER_AGENT};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use linnet_domain::{
    BrandedDomain, Destination, Domain, DomainState, Host, Link, LinkKey, Lookup, Status, Visitor,
};
use linnet_runtime::{Viewer, header_text, logs};
use linnet_store::StoreError;

use crate::Redirector;

pub const NOT_STORED: HeaderValue = HeaderValue::from_static("private, no-store, max-age=0");

/// The branded domain that a visit is on; `None` for the default domain.
pub type Site = Option<Arc<BrandedDomain>>;

/// A link that is live.
pub struct Found {
    pub link: Arc<Link>,
    pub forgiven: bool,
    pub at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoRedirect {
    Unknown,
    NotStarted,
    Gone,
    Blocked,
    /// The store could not say. This must never look like `Unknown`.
    Unavailable,
}

impl Redirector {
    /// The host of a request, if it could be a branded domain. The default one costs no read.
    pub fn branded_host(&self, header: &str) -> Option<Host> {
        let host = Some(header)
            .filter(|header| *header != self.base_url.authority())
            .and_then(Host::from_header);
        host.filter(|host| self.base_url.may_be_branded(host))
    }

    pub async fn site(&self, host: Option<&Host>) -> Result<Site, NoRedirect> {
        let Some(host) = host else { return Ok(None) };
        Ok(self.directory.domain(host).await?)
    }

    /// Before it gives up, it makes sure that the host has not just become a branded domain.
    pub async fn resolve_visit(
        &self,
        host: Option<&Host>,
        lookup: Option<&Lookup>,
    ) -> Result<(Site, Option<Found>), NoRedirect> {
        let site = self.site(host).await?;
        let found = self.resolve(&site, lookup).await?;
        if let (None, None, Some(host)) = (&found, &site, host)
            && let site @ Some(_) = self.directory.domain_now(host).await?
        {
            return self.resolve(&site, lookup).await.map(|found| (site, found));
        }
        Ok((site, found))
    }

    /// `None` if no link has the code.
    pub async fn resolve(
        &self,
        site: &Site,
        lookup: Option<&Lookup>,
    ) -> Result<Option<Found>, NoRedirect> {
        let domain = match site {
            None => Domain::Default,
            Some(domain) if domain.state == DomainState::Retired => return Err(NoRedirect::Gone),
            Some(domain) => Domain::Branded(domain.host.clone()),
        };
        let Some(lookup) = lookup else { return Ok(None) };
        for candidate in lookup.candidates() {
            let key = LinkKey { domain: domain.clone(), code: candidate.code.clone() };
            if let Some(link) =
                self.directory.link(&key).await?.filter(|link| candidate.accepts(link))
            {
                let at = self.clock.now();
                return match link.status(at) {
                    Status::Active => Ok(Some(Found { link, forgiven: candidate.forgiven, at })),
                    Status::Scheduled => Err(NoRedirect::NotStarted),
                    Status::Blocked => Err(NoRedirect::Blocked),
                    Status::Expired | Status::Disabled | Status::Retired => Err(NoRedirect::Gone),
                };
            }
        }
        Ok(None)
    }
}

impl From<StoreError> for NoRedirect {
    fn from(error: StoreError) -> Self {
        tracing::error!(error = logs::with_causes(&error), "a visit could not be answered");
        Self::Unavailable
    }
}

impl Found {
    pub fn status(&self) -> StatusCode {
        if self.link.permanent { StatusCode::MOVED_PERMANENTLY } else { StatusCode::FOUND }
    }

    pub fn destination(
        &self,
        viewer: &Viewer,
        headers: &HeaderMap,
        query: &str,
    ) -> Destination<'_> {
        self.link.destination(&Visitor {
            address: viewer.address,
            country: &viewer.country,
            user_agent: &header_text(headers, USER_AGENT),
            accept_language: &header_text(headers, ACCEPT_LANGUAGE),
            query,
        })
    }
}

pub fn redirect(status: StatusCode, location: &str, cache_control: HeaderValue) -> Response {
    (status, [(LOCATION, location)], [(CACHE_CONTROL, cache_control)]).into_response()
}
