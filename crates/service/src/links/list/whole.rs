//! Answers that need all of a workspace's links, such as a page by its number or a grand total.
//! Other shorteners' APIs promise these. To them, a link that was withdrawn no longer exists.

use std::ops::Range;

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{ClickTotals, Link, LinkKey, Role};
use linnet_store::Owner;

use crate::{Caller, ErrorKind, LinkName, Links, Result, ServiceError};

const READS_AT_ONCE: usize = 64;
const MAX_PAGE: usize = 5_000;
/// A search that comes before each new link must not grow with the workspace.
const MAX_RECENT: u64 = 20_000;

pub struct CountedLink {
    pub link: Link,
    /// Imported clicks count as people's.
    pub clicks: ClickTotals,
}

pub struct LinkSelection<'a> {
    pub is_wanted: &'a (dyn Fn(&Link) -> bool + Sync),
    /// That costs a read for each wanted link. Without it, their clicks are given as 0.
    pub needs_clicks: bool,
}

pub struct Selected {
    pub page: Vec<CountedLink>,
    /// Of all pages.
    pub count: usize,
}

pub struct WorkspaceTotals {
    pub links: u64,
    pub clicks: ClickTotals,
}

impl Links {
    /// `None` if the caller has no such link, or it was withdrawn.
    pub async fn in_use(&self, caller: &Caller, name: &LinkName) -> Result<Option<CountedLink>> {
        match self.reachable(caller, name).await {
            Ok(link) if !link.is_withdrawn() => self.counted(link).await.map(Some),
            Ok(_) => Ok(None),
            Err(error) if error.kind() == ErrorKind::LinkNotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Hands over every selected link, newest first, or fails.
    pub async fn each_selected(
        &self,
        caller: &Caller,
        LinkSelection { is_wanted, needs_clicks }: LinkSelection<'_>,
        mut take: impl FnMut(CountedLink),
    ) -> Result<()> {
        let owner = owner_of(caller)?;
        let mut walk = self.walk(&owner, None);
        while let Some(mut links) = walk.stretch().await? {
            links.retain(|link| !link.is_withdrawn() && is_wanted(link));
            if needs_clicks {
                let reads = stream::iter(links).map(|link| self.counted(link));
                let counted: Vec<_> = reads.buffered(READS_AT_ONCE).try_collect().await?;
                counted.into_iter().for_each(&mut take);
            } else {
                links
                    .into_iter()
                    .for_each(|link| take(CountedLink { link, clicks: ClickTotals::default() }));
            }
        }
        walk.is_complete.then_some(()).ok_or(too_many_links())
    }

    /// Orders the links to which `rank` gives a place, and returns those in `places`. Of equals, the newer is first.
    pub async fn ranked<Rank: Ord>(
        &self,
        caller: &Caller,
        selection: LinkSelection<'_>,
        mut rank: impl FnMut(&CountedLink) -> Option<Rank>,
        places: Range<usize>,
    ) -> Result<Selected> {
        let mut ranks = Vec::new();
        let note = |each: CountedLink| ranks.extend(rank(&each).map(|rank| (rank, each.link.key)));
        self.each_selected(caller, selection, note).await?;
        ranks.sort_by(|(one, _), (other, _)| one.cmp(other));
        let count = ranks.len();
        let keys: Vec<_> =
            ranks.into_iter().take(places.end).skip(places.start).map(|(_, key)| key).collect();
        if keys.len() > MAX_PAGE {
            return Err(ServiceError::invalid_limit(MAX_PAGE));
        }
        let reads = stream::iter(keys).map(|key| self.read_again(caller, key));
        let page: Vec<_> = reads.buffered(READS_AT_ONCE).try_collect().await?;
        Ok(Selected { page: page.into_iter().flatten().collect(), count })
    }

    /// Looks among the newest links only.
    pub async fn recent_match(
        &self,
        caller: &Caller,
        is_wanted: impl Fn(&Link) -> bool,
    ) -> Result<Option<CountedLink>> {
        let owner = owner_of(caller)?;
        let mut walk = self.walk(&owner, None);
        while walk.examined < MAX_RECENT
            && let Some(mut links) = walk.stretch().await?
        {
            links.retain(|link| !link.is_withdrawn() && is_wanted(link));
            for link in links {
                let found = self.read_again(caller, link.key).await?;
                if found.as_ref().is_some_and(|found| is_wanted(&found.link)) {
                    return Ok(found);
                }
            }
        }
        Ok(None)
    }

    /// The clicks of withdrawn links stay in it.
    pub async fn workspace_totals(&self, caller: &Caller) -> Result<WorkspaceTotals> {
        let workspace = caller.scope(Role::Read, None, "listing links")?.unwrap_or_default();
        let mut links = 0;
        let mut clicks = self.store.workspace_totals(&workspace).await?;
        let add = |link: &Link| {
            links += u64::from(!link.is_withdrawn());
            clicks.people += link.origin.imported_clicks.unwrap_or(0);
        };
        let is_complete = self.survey(&Owner::Workspace(workspace), add).await?.is_complete;
        is_complete.then_some(WorkspaceTotals { links, clicks }).ok_or(too_many_links())
    }

    /// The listing may be a moment behind.
    async fn read_again(&self, caller: &Caller, key: LinkKey) -> Result<Option<CountedLink>> {
        self.in_use(caller, &LinkName::from(&key)).await
    }

    async fn counted(&self, link: Link) -> Result<CountedLink> {
        let mut clicks = self.store.link_totals(&link.id).await?;
        clicks.people += link.origin.imported_clicks.unwrap_or(0);
        Ok(CountedLink { link, clicks })
    }
}

fn owner_of(caller: &Caller) -> Result<Owner> {
    Ok(Owner::Workspace(caller.scope(Role::Read, None, "listing links")?.unwrap_or_default()))
}

fn too_many_links() -> ServiceError {
    ServiceError::too_much("this workspace's links", "narrow the request, or use /v1/links")
}
