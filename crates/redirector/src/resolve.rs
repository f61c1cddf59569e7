//! From a host and a path to a link.
//!
//! A link that is not in the cache costs one round trip, once its domain and its target's host are known. An
//! inherited link costs two at every visit, since the domain's own code is tried first.

use std::sync::Arc;

use axum::http::header::{CACHE_CONTROL, LOCATION};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use jiff::Timestamp;
use linnet_domain::{
    BrandedDomain, Candidate, Clock, Domain, DomainSettings, DomainState, Host, Link, Lookup, Slot,
};
use linnet_runtime::logs;
use linnet_store::{Result, Store, StoreError};
use linnet_visitor_pages::Notice;

use crate::cache::{CacheContext, Lifetime};
use crate::directory::Directory;

pub const NOT_STORED: HeaderValue = HeaderValue::from_static("private, no-store, max-age=0");

/// The branded domain that a visit is on; `None` for the default domain.
pub type Site = Option<Arc<BrandedDomain>>;

pub struct Found {
    pub link: Arc<Link>,
    pub is_inexact_match: bool,
    pub extra_path: Option<String>,
    pub at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoRedirect {
    Unknown,
    NotStarted,
    Expired,
    /// The link is disabled or erased, or its domain is retired.
    Disabled,
    UsedUp,
    Blocked,
    /// The store could not say. This must never look like `Unknown`.
    Unavailable,
}

/// Finds links in one region's tables.
pub struct Finder {
    store: Store,
    clock: Clock,
    pub directory: Directory,
}

impl Finder {
    pub fn new(context: CacheContext, lifetime: Lifetime) -> Self {
        let store = context.store.clone();
        let clock = context.clock.clone();
        Self { store, clock, directory: Directory::new(context, lifetime) }
    }

    pub async fn site(&self, host: Option<&Host>) -> Result<Site, NoRedirect> {
        let Some(host) = host else { return Ok(None) };
        for host in self.directory.base_url.branded_candidates(host) {
            if let site @ Some(_) = self.directory.domain(&host).await? {
                return Ok(site);
            }
        }
        Ok(None)
    }

    /// A domain's settings. They are read only for pages and unknown codes, so a redirect costs no read
    /// for them.
    pub async fn settings(&self, site: &Site) -> Result<Arc<DomainSettings>, NoRedirect> {
        match site {
            Some(domain) => Ok(domain.settings.clone()),
            None => Ok(self.directory.default_settings().await?),
        }
    }

    /// Before it gives up, it makes sure that the host has not just become a branded domain.
    pub async fn resolve_visit(
        &self,
        host: Option<&Host>,
        lookup: Option<&Lookup>,
    ) -> Result<(Site, Option<Found>), NoRedirect> {
        let site = self.site(host).await?;
        let found = self.resolve(&site, lookup).await?;
        if let (None, None, Some(host)) = (&found, &site, host) {
            for host in self.directory.base_url.branded_candidates(host) {
                if let site @ Some(_) = self.directory.domain_now(&host).await? {
                    return self.resolve(&site, lookup).await.map(|found| (site, found));
                }
            }
        }
        Ok((site, found))
    }

    /// `None` if no link has the code. Retiring a domain does not end the links that it inherited.
    pub async fn resolve(
        &self,
        site: &Site,
        lookup: Option<&Lookup>,
    ) -> Result<Option<Found>, NoRedirect> {
        let found = match lookup {
            Some(lookup) => self.first_match(site.as_deref(), lookup).await?,
            None => None,
        };
        let is_retired = site.as_ref().is_some_and(|site| site.state == DomainState::Retired);
        if is_retired && found.as_ref().is_none_or(|found| found.link.key.domain != Domain::Default)
        {
            return Err(NoRedirect::Disabled);
        }
        Ok(found)
    }

    /// The exact code comes from the cache, and only if it has no link are the others read.
    async fn first_match(
        &self,
        site: Option<&BrandedDomain>,
        lookup: &Lookup,
    ) -> Result<Option<Found>> {
        let found = |link: Arc<Link>, candidate: Candidate<'_>| Found {
            is_inexact_match: candidate.is_inexact_match,
            extra_path: candidate.forwarded_by(&link).map(str::to_owned),
            link,
            at: self.clock.now(),
        };

        let Some(first) = lookup.candidates_on(site).next() else { return Ok(None) };
        if let Slot::Code(key) = &first.slot
            && let Some(link) = self.directory.link(key).await?.filter(|link| first.accepts(link))
        {
            return Ok(Some(found(link, first)));
        }
        let others = lookup.candidates_on(site).skip(1).collect();
        let Some((other, candidate)) = Box::pin(self.store.first_match(others)).await? else {
            return Ok(None);
        };
        // The directory applies the denylist.
        Ok(self.directory.link(&other.key).await?.map(|link| found(link, candidate)))
    }
}

impl From<NoRedirect> for Notice {
    fn from(cause: NoRedirect) -> Self {
        match cause {
            NoRedirect::Unknown => Self::Unknown,
            NoRedirect::NotStarted => Self::NotStarted,
            NoRedirect::Expired => Self::Expired,
            NoRedirect::Disabled => Self::Disabled,
            NoRedirect::UsedUp => Self::UsedUp,
            NoRedirect::Blocked => Self::Blocked,
            NoRedirect::Unavailable => Self::Unavailable,
        }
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
}

pub fn redirect(status: StatusCode, location: &str, cache_control: HeaderValue) -> Response {
    let Ok(location) = HeaderValue::from_str(location) else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    let mut response = Response::default();
    *response.status_mut() = status;
    response.headers_mut().insert(LOCATION, location);
    response.headers_mut().insert(CACHE_CONTROL, cache_control);
    response
}
