use std::sync::Arc;

use futures_util::future::try_join;
use linnet_domain::{BaseUrl, BrandedDomain, Domain, DomainSettings, Host, Link, LinkKey};
use linnet_store::{Result, Store};

use crate::cache::{Cache, CacheContext, Cached, Lifetime, Links, Whole};
use crate::denylist::{Denylist, Revision};

const MEGABYTE: u64 = 1024 * 1024;

/// Links and domains as visitors meet them: cached, and with the denylist applied.
pub struct Directory {
    store: Store,
    pub base_url: BaseUrl,
    denylist: Denylist,
    pub links: Cache<Links>,
    domains: Cache<Whole<Host, Option<Arc<BrandedDomain>>>>,
    default_settings: Cache<Whole<Domain, Arc<DomainSettings>>>,
}

impl Directory {
    pub fn new(context: CacheContext, lifetime: Lifetime) -> Self {
        Self {
            store: context.store.clone(),
            base_url: context.base_url.clone(),
            denylist: Denylist::new(&context),
            links: Cache::new(Links::new(lifetime), lifetime, context.clone()),
            domains: Cache::new(Whole::new(4 * MEGABYTE), lifetime, context.clone()),
            default_settings: Cache::new(Whole::new(4 * MEGABYTE), lifetime, context),
        }
    }

    /// A link with a denied target comes back as blocked. What no visit needs, such as its title, may be missing.
    pub async fn link(&self, key: &LinkKey) -> Result<Option<Arc<Link>>> {
        self.links.get_or_read(key, || self.read_link(key)).await
    }

    /// A domain's denied targets are left out.
    pub async fn domain(&self, host: &Host) -> Result<Option<Arc<BrandedDomain>>> {
        self.domains.get_or_read(host, || self.read_domain(host)).await
    }

    pub async fn domain_now(&self, host: &Host) -> Result<Option<Arc<BrandedDomain>>> {
        self.domains.refresh(host, Box::pin(self.read_domain(host))).await
    }

    pub async fn default_settings(&self) -> Result<Arc<DomainSettings>> {
        let read = async || {
            let (domain, revision) =
                try_join(self.store.default_domain(), self.denylist.revision()).await?;
            self.without_denied(&domain.settings, revision).await
        };
        self.default_settings.get_or_read(&Domain::Default, read).await
    }

    async fn read_link(&self, key: &LinkKey) -> Result<Option<Arc<Link>>> {
        let (link, revision) =
            try_join(self.store.recent_link(key), self.denylist.revision()).await?;
        let Some(mut link) = link else { return Ok(None) };
        link.state.blocked |= self.denylist.denies_any(revision, link.target_hosts()).await?;
        Ok(Some(Arc::new(link)))
    }

    async fn read_domain(&self, host: &Host) -> Result<Option<Arc<BrandedDomain>>> {
        let (domain, revision) =
            try_join(self.store.domain(host), self.denylist.revision()).await?;
        let Some(mut domain) = domain else { return Ok(None) };
        domain.settings = self.without_denied(&domain.settings, revision).await?;
        Ok(Some(Arc::new(domain.under(&self.base_url))))
    }

    async fn without_denied(
        &self,
        settings: &DomainSettings,
        revision: Revision,
    ) -> Result<Arc<DomainSettings>> {
        let mut allowed = settings.clone();
        for (_, target) in settings.named_targets().collect::<Vec<_>>() {
            if self.denylist.denies_any(revision, target.host()).await? {
                allowed.remove_target(target);
            }
        }
        Ok(Arc::new(allowed))
    }
}

/// That a link does not exist is never cached, so a new link works at once.
impl Cached for Option<Arc<Link>> {
    fn text_bytes(&self) -> Option<usize> {
        self.as_ref().map(|link| link.content_bytes())
    }
}

/// That a host is no branded domain is cached, since every visit to the default domain's other names
/// asks.
impl Cached for Option<Arc<BrandedDomain>> {
    fn text_bytes(&self) -> Option<usize> {
        self.as_ref().map_or(Some(0), |domain| domain.settings.text_bytes())
    }
}

impl Cached for Arc<DomainSettings> {
    fn text_bytes(&self) -> Option<usize> {
        let files = self.apple_app_site_association.iter().chain(&self.assetlinks);
        Some(files.map(String::len).sum())
    }
}
