//! Finds the link that a request names.

use linnet_domain::{Domain, Host, Link, LinkKey, Lookup};

use crate::{Caller, Links, ServiceError};

/// A link as a caller names it.
#[derive(Clone, Debug)]
pub struct LinkName {
    pub code: String,
    pub domain: Option<String>,
}

impl From<&LinkKey> for LinkName {
    fn from(key: &LinkKey) -> Self {
        Self { code: key.code.to_string(), domain: key.domain.host().map(Host::to_string) }
    }
}

impl Links {
    /// The named link, if the caller may see it. Someone else's looks like a missing one.
    pub async fn reachable(&self, caller: &Caller, name: &LinkName) -> Result<Link, ServiceError> {
        caller.require_credential()?;
        let link = self.named_link(name).await?;
        link.filter(|link| caller.reaches(link)).ok_or(ServiceError::LinkNotFound)
    }

    /// The link that a visitor would get.
    pub(crate) async fn visited(
        &self,
        domain: &Domain,
        lookup: &Lookup,
    ) -> Result<Option<Link>, ServiceError> {
        let candidates = lookup.candidates(domain).collect();
        Ok(self.store.first_match(candidates).await?.map(|(link, _)| link))
    }

    pub(crate) async fn named_link(&self, name: &LinkName) -> Result<Option<Link>, ServiceError> {
        let domain = self.policy.domain_named(name.domain.as_deref())?;
        let Ok(code) = name.code.parse() else { return Ok(None) };
        Ok(self.store.link(&LinkKey { domain, code }).await?)
    }
}
