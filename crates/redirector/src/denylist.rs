use jiff::SignedDuration;
use linnet_domain::{Host, staleness};
use linnet_store::{Result, Store};

use crate::cache::{Cache, CacheContext, Cached, Lifetime, Whole};

const REMEMBERED_HOSTS: usize = 8_192;

/// The function never loads the list. It asks about a host once, and keeps the verdict until the
/// list's revision changes. So neither a redirect nor a cold start depends on the list's length.
pub struct Denylist {
    store: Store,
    revision: Cache<Whole<(), Revision>>,
    /// A replica caches no verdicts. Items reach it in any order, so the list's new revision can arrive
    /// before its new entries.
    verdicts: Option<quick_cache::sync::Cache<Host, (Revision, bool)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Revision(u64);

impl Denylist {
    pub fn new(context: &CacheContext) -> Self {
        // Nothing is kept for an outage here. The caches of links and domains, which hold the verdicts'
        // results, do that.
        let fresh = staleness::DENYLIST_CACHE;
        let lifetime = Lifetime { fresh, lasting: fresh, grace: SignedDuration::ZERO };
        Self {
            store: context.store.clone(),
            revision: Cache::new(Whole::new(1024 * 1024), lifetime, context.clone()),
            verdicts: (!context.is_replica)
                .then(|| quick_cache::sync::Cache::new(REMEMBERED_HOSTS)),
        }
    }

    pub async fn revision(&self) -> Result<Revision> {
        self.revision
            .get_or_read(&(), async || self.store.denylist_revision().await.map(Revision))
            .await
    }

    pub async fn denies_any(
        &self,
        revision: Revision,
        hosts: impl IntoIterator<Item = Host>,
    ) -> Result<bool> {
        if revision == Revision(0) {
            return Ok(false);
        }
        let verdicts: Vec<_> = hosts.into_iter().map(|host| self.denies(revision, host)).collect();
        Ok(futures_util::future::try_join_all(verdicts).await?.contains(&true))
    }

    async fn denies(&self, revision: Revision, host: Host) -> Result<bool> {
        let known = self.verdicts.as_ref().and_then(|verdicts| verdicts.get(&host));
        if let Some((_, is_denied)) = known.filter(|&(as_of, _)| as_of == revision) {
            return Ok(is_denied);
        }
        let is_denied = !self.store.entries_over(&host).await?.is_empty();
        if let Some(verdicts) = &self.verdicts {
            verdicts.insert(host, (revision, is_denied));
        }
        Ok(is_denied)
    }
}

impl Cached for Revision {
    fn text_bytes(&self) -> Option<usize> {
        Some(0)
    }
}
