//! Finds the link that a request names.

use linnet_domain::{BrandedDomain, ExternalId, Host, Link, LinkKey, Lookup, Role, Workspace};
use linnet_store::{RequestName, StoreError};
use linnet_wire::RowName;
use tracing::instrument;

use super::patch::invalid_text;
use crate::{Caller, ErrorKind, Links, Result, ServiceError, boxed};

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
    #[boxed]
    pub async fn reachable(&self, caller: &Caller, name: &LinkName) -> Result<Link> {
        caller.require_credential()?;
        let link = self.named_link(name).await?;
        link.filter(|link| caller.reaches(link)).ok_or_else(ServiceError::link_not_found)
    }

    /// The code of a link that may be named by its external id. `workspace` is where root looks for that.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn resolve_name(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        RowName { code, domain, external_id }: RowName,
    ) -> Result<LinkName> {
        let id = match (code, domain, external_id) {
            (Some(code), domain, None) => return Ok(LinkName { code, domain }),
            (None, None, Some(id)) => id.parse().map_err(invalid_text("external_id"))?,
            _ => {
                let reason = "name the link either by code and any domain, or by external_id";
                return Err(ErrorKind::InvalidField.because(reason).about("code"));
            }
        };
        let workspace = caller.scope(Role::Read, workspace, "naming a link by its external id")?;
        let link = self.link_with_id(&workspace.unwrap_or_default(), &id).await?;
        let not_found =
            || ErrorKind::LinkNotFound.because("no link of the workspace has this external id");
        link.map(|link| LinkName::from(&link.key)).ok_or_else(not_found)
    }

    /// It goes by the receipt, so a link is found the moment that it is made, and after it is erased.
    pub(crate) async fn link_with_id(
        &self,
        workspace: &Workspace,
        id: &ExternalId,
    ) -> Result<Option<Link>> {
        let name = RequestName::External(workspace, id);
        let Some(receipt) = self.store.receipt(name, self.clock.now()).await? else {
            return Ok(None);
        };
        Ok(self.store.link(&receipt.link).await?.filter(|link| link.id == receipt.link_id))
    }

    /// Whether a visitor to this host and path would find a link.
    #[instrument(skip_all)]
    #[boxed]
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
