//! Finds the link that a request names.

use linnet_domain::{BrandedDomain, Host, Link, LinkKey, Lookup};
use linnet_store::StoreError;

use crate::{Caller, Links, Result, ServiceError};

/// A link as a caller names it.
#[derive(Clone, Debug)]
pub struct LinkName {
    pub code: String,
    pub domain: Option<String>,
}

impl LinkName {
    /// `None` unless the text looks like a short link.
    pub fn pasted(text: &str) -> Option<Self> {
        let (host, lookup) = Lookup::from_short_url(text.trim())?;
        Some(Self { code: lookup.into_code()?.to_string(), domain: Some(host.to_string()) })
    }
}

impl From<&LinkKey> for LinkName {
    fn from(key: &LinkKey) -> Self {
        Self { code: key.code.to_string(), domain: key.domain.host().map(Host::to_string) }
    }
}

impl Links {
    /// The named link, if the caller may see it. Someone else's looks like a missing one.
    pub async fn reachable(&self, caller: &Caller, name: &LinkName) -> Result<Link> {
        caller.require_credential()?;
        let link = self.named_link(name).await?;
        link.filter(|link| caller.reaches(link)).ok_or_else(ServiceError::link_not_found)
    }

    /// Whether a visitor to this host and path would find a link.
    pub async fn has_link_at(&self, host_header: &str, path: &str) -> Result<bool> {
        let Some(lookup) = Lookup::from_path(path) else { return Ok(false) };
        Ok(self.visited(self.site(host_header).await?.as_ref(), &lookup).await?.is_some())
    }

    /// The branded domain that a visitor is on.
    pub(crate) async fn site(&self, host_header: &str) -> Result<Option<BrandedDomain>> {
        let Some(host) = Host::from_header(host_header) else { return Ok(None) };
        Ok(self.store.domain_serving(&host, &self.policy.base_url).await?)
    }

    /// The link that a visitor would get.
    pub(crate) async fn visited(
        &self,
        site: Option<&BrandedDomain>,
        lookup: &Lookup,
    ) -> Result<Option<Link>> {
        let candidates = lookup.candidates_on(site).collect();
        Ok(self.store.first_match(candidates).await?.map(|(link, _)| link))
    }

    pub(crate) async fn named_link(&self, name: &LinkName) -> Result<Option<Link>> {
        let Some(key) = self.key_named(name)? else { return Ok(None) };
        match self.store.link(&key).await {
            Ok(None) => self.inherited(&key).await,
            Err(StoreError::Malformed(_)) => {
                Err(ServiceError::link_damaged(&self.policy.base_url.short_url(&key)))
            }
            own => Ok(own?),
        }
    }

    /// `None` if no link could have that code.
    pub(super) fn key_named(&self, name: &LinkName) -> Result<Option<LinkKey>> {
        let domain = self.policy.domain_named(name.domain.as_deref())?;
        Ok(name.code.parse().ok().map(|code| LinkKey { domain, code }))
    }
}
