//! Keeps every address that was handed out leading to its link, whatever becomes of its host.
//!
//! A link of the default domain is handed out under the base URL, under the other hosts, and under the
//! hosts that it had before an import. If one of those later becomes a branded domain, that domain
//! *inherits* the link.

use std::collections::BTreeSet;

use linnet_domain::{BrandedDomain, Domain, Host, Link, LinkKey, Lookup};
use linnet_store::Owner;

use crate::{Links, ServiceError};

const LINKS_NAMED: usize = 5;
pub(super) const MAX_OLD_HOSTS: usize = 20;

impl Links {
    /// Notes the default domain's present names, once for each process. It fails if the base URL has the
    /// host of a branded domain with links, since two links could then have one address.
    pub async fn adopt_names(&self) -> Result<(), ServiceError> {
        let adopt = async || {
            self.refuse_branded_base_url().await?;
            self.note_names().await
        };
        self.has_adopted_names.get_or_try_init(adopt).await.copied()
    }

    /// Whether links of the default domain have been handed out under a host that is to be branded.
    pub(crate) async fn was_default(&self, host: &Host) -> Result<bool, ServiceError> {
        self.note_names().await?;
        Ok(self.store.covers_default_name(host).await?)
    }

    /// The inherited link that has exactly this address.
    pub(super) async fn inherited(&self, address: &LinkKey) -> Result<Option<Link>, ServiceError> {
        let Some(host) = address.domain.host() else { return Ok(None) };
        let Some(link) = self.store.link(&on_default_domain(address)).await? else {
            return Ok(None);
        };
        Ok(self.store.domain(host).await?.filter(|domain| domain.inherits(&link)).map(|_| link))
    }

    /// Keeps a new alias on a branded domain from taking an inherited link's visitors. If it is that very
    /// link, imported again, the draft is moved to where the link is stored.
    pub(super) async fn respect_inherited(
        &self,
        alias: &mut Link,
        domain: &BrandedDomain,
    ) -> Result<(), ServiceError> {
        let Some(lookup) = Lookup::from_path(&format!("/{}", alias.key.code)) else {
            return Ok(());
        };
        let candidates = lookup.inherited_candidates(domain).collect();
        let Some((link, way)) = self.store.first_match(candidates).await? else { return Ok(()) };
        // An imported code is exact, so it may stand beside another spelling.
        let is_own_import = alias.imported_clicks.is_some() && alias.workspace == link.workspace;
        match (is_own_import, way.forgiven) {
            (true, false) => alias.key = link.key,
            (true, true) => {}
            (false, _) => {
                let address = format!("{}/{}", domain.host, link.key.code);
                return Err(ServiceError::AddressInUse(address));
            }
        }
        Ok(())
    }

    /// The hosts that a fresher row adds to a link. A verified domain inherits nothing more, or anyone
    /// could put a link on it.
    pub(super) async fn further_hosts(
        &self,
        link: &Link,
        draft: &Link,
    ) -> Result<BTreeSet<Host>, ServiceError> {
        let room = MAX_OLD_HOSTS.saturating_sub(link.old_hosts.len());
        let mut hosts = BTreeSet::new();
        for host in draft.old_hosts.difference(&link.old_hosts).take(room) {
            if self.store.domain_serving(host, &self.policy.base_url).await?.is_none() {
                hosts.insert(host.clone());
            }
        }
        Ok(hosts)
    }

    async fn note_names(&self) -> Result<(), ServiceError> {
        let names = self.policy.other_hosts.iter().chain([self.policy.base_url.host()]);
        Ok(self.store.note_default_names(names.collect::<Vec<_>>()).await?)
    }

    async fn refuse_branded_base_url(&self) -> Result<(), ServiceError> {
        let host = self.policy.base_url.host();
        let Some(domain) = self.store.domain_serving(host, &self.policy.base_url).await? else {
            return Ok(());
        };
        let owner = Owner::Workspace(domain.workspace);
        let mut walk = self.walk(&owner, None);
        let mut named = Vec::new();
        while named.is_empty()
            && let Some(links) = walk.stretch().await?
        {
            let own = links.iter().filter(|link| link.key.domain.host() == Some(host));
            named.extend(own.take(LINKS_NAMED).map(|link| format!("{host}/{}", link.key.code)));
        }
        if named.is_empty() && walk.is_complete {
            return Ok(());
        }
        Err(ServiceError::BaseUrlIsBranded { host: host.clone(), links: named })
    }
}

pub(super) fn on_default_domain(key: &LinkKey) -> LinkKey {
    LinkKey { domain: Domain::Default, code: key.code.clone() }
}
