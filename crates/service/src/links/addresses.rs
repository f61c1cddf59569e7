//! Keeps every address that was handed out leading to its link, whatever becomes of its host.
//!
//! A link of the default domain is handed out under the base URL, under the other hosts, and under the
//! hosts that it had before an import. If one of those later becomes a branded domain, that domain
//! *inherits* the link.

use std::collections::{BTreeMap, BTreeSet};

use linnet_domain::{Actor, BrandedDomain, Domain, Host, Link, LinkKey, Lookup};
use linnet_index::{Filter, LinkQuery, Owner};
use tracing::instrument;

use crate::{ErrorKind, LinkDetails, Links, Result, boxed};

const LINKS_NAMED: usize = 5;
pub(super) const MAX_OLD_HOSTS: usize = 20;

impl Links {
    /// Notes the default domain's present names, once for each process. It fails if the base URL has a host
    /// on which a branded domain's links answer, since two links could then have one address.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn adopt_names(&self) -> Result<()> {
        let adopt = async || {
            let host = self.policy.base_url.host();
            let last = self.store.last_base_host().await?;
            let has_moved = last.as_ref().is_some_and(|last| last != host);
            // `example.com` may be branded while `www.example.com` stays the base URL.
            self.refuse_to_hide(host, host.and_without_www().take(if has_moved { 2 } else { 1 }))
                .await?;
            self.note_names().await?;
            if last.is_none() || has_moved {
                self.store.note_base_host(host).await?;
            }
            Ok(())
        };
        self.has_adopted_names.get_or_try_init(adopt).await.copied()
    }

    /// Fails if one of these `domains` has links, which `host` is about to take the visitors of.
    pub(crate) async fn refuse_to_hide(
        &self,
        host: &Host,
        domains: impl Iterator<Item = Host>,
    ) -> Result<()> {
        for name in domains.filter(Host::is_domain_name) {
            let Some(domain) = self.store.domain(&name).await? else { continue };
            let links = match ErrorKind::IndexBuilding.to_none(self.some_links_on(&domain).await)? {
                Some(links) if links.is_empty() => continue,
                Some(links) => {
                    let links: Vec<_> =
                        links.iter().map(|link| format!("{host}/{}", link.key.code)).collect();
                    format!("answer there: {}", links.join(", "))
                }
                None => "may answer there".to_owned(),
            };
            return Err(ErrorKind::DomainTaken.because(format!(
                "{host} cannot be the base URL or a further domain, since the links of the branded domain {name} {links}"
            )));
        }
        Ok(())
    }

    pub(crate) async fn some_links_on(&self, domain: &BrandedDomain) -> Result<Vec<Link>> {
        let filter = Filter::domain(&Domain::Branded(domain.host.clone()));
        let query = LinkQuery::new(Owner::Workspace(domain.workspace.clone()), filter, LINKS_NAMED);
        Ok(self.matches(query).await?.page.items)
    }

    /// Makes `old_hosts` name just the hosts on which each link answers for having been handed out there, so
    /// that an export takes its addresses along.
    pub(super) async fn settle_old_hosts(&self, all: &mut [LinkDetails]) -> Result<()> {
        let mut links: Vec<_> = all.iter_mut().map(|details| &mut details.link).collect();
        links.retain(|link| link.key.domain == Domain::Default);
        if links.is_empty() {
            return Ok(());
        }
        let mut names = self.store.default_names().await?;
        names.remove(self.policy.base_url.host());
        if names.is_empty() && links.iter().all(|link| link.origin.old_hosts.is_empty()) {
            return Ok(());
        }
        let verified =
            self.store.claims(None).await?.into_iter().filter(|each| each.verified_at.is_some());
        let domains: BTreeMap<_, _> =
            verified.map(|domain| (domain.host.clone(), domain)).collect();
        let serving = |host: &Host| host.and_without_www().find_map(|each| domains.get(&each));
        names.retain(|name| {
            serving(name).is_some() || !self.policy.settings.other_hosts.contains(name)
        });
        for link in links {
            let answers = |host: &&Host| serving(host).is_none_or(|domain| domain.inherits(link));
            let hosts = link.origin.old_hosts.iter().chain(&names).filter(answers);
            link.origin.old_hosts = hosts.take(MAX_OLD_HOSTS).cloned().collect();
        }
        Ok(())
    }

    /// Whether links of the default domain have been handed out under a host that is to be branded.
    pub(crate) async fn was_default(&self, host: &Host) -> Result<bool> {
        self.note_names().await?;
        Ok(self.store.covers_default_name(host).await?)
    }

    /// The inherited link that has exactly this address.
    pub(super) async fn inherited(&self, address: &LinkKey) -> Result<Option<Link>> {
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
    ) -> Result<()> {
        let Some(lookup) = Lookup::from_path(&format!("/{}", alias.key.code)) else {
            return Ok(());
        };
        let candidates = lookup.inherited_candidates(domain).collect();
        let Some((link, way)) = self.store.first_match(candidates).await? else { return Ok(()) };
        // An imported code is exact, so it may stand beside another spelling.
        let is_roots_repeat = alias.origin.created_by == Some(Actor::root())
            && alias.routing.target == link.routing.target;
        let is_own_import = alias.origin.imported_clicks.is_some()
            && (alias.workspace == link.workspace || is_roots_repeat);
        match (is_own_import, way.is_inexact_match) {
            (true, false) => (alias.key, alias.workspace) = (link.key, link.workspace),
            (true, true) => {}
            (false, _) => {
                let address = format!("{}/{}", domain.host, link.key.code);
                return Err(ErrorKind::AliasShadows.on("alias", format!("would take visitors from {address}, which was handed out before its domain was added")));
            }
        }
        Ok(())
    }

    /// The hosts that a fresher row adds to a link. See [`BrandedDomain::trusts`].
    pub(super) async fn further_hosts(&self, link: &Link, draft: &Link) -> Result<BTreeSet<Host>> {
        let room = MAX_OLD_HOSTS.saturating_sub(link.origin.old_hosts.len());
        let mut hosts = BTreeSet::new();
        for host in draft.origin.old_hosts.difference(&link.origin.old_hosts).take(room) {
            let domain = self.store.domain_serving(host, &self.policy.base_url).await?;
            if domain.is_none_or(|domain| domain.trusts(draft)) {
                hosts.insert(host.clone());
            }
        }
        Ok(hosts)
    }

    async fn note_names(&self) -> Result<()> {
        let names = self.policy.settings.other_hosts.iter().chain([self.policy.base_url.host()]);
        Ok(self.store.note_default_names(names.collect::<Vec<_>>()).await?)
    }
}

pub(super) fn on_default_domain(key: &LinkKey) -> LinkKey {
    LinkKey { domain: Domain::Default, code: key.code.clone() }
}
