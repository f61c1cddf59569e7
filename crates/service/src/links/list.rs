//! Lists a workspace's links. Filters are applied to a bounded stretch of the index, so a page
//! costs the same in any size of workspace, and may be short.

mod filter;
pub mod ranking;
pub mod walk;
pub mod whole;

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{Cursor, ExternalId, Link, Order, Page, Role};
use linnet_store::{Owner, RequestName};
use linnet_wire::{LinkOrder, LinksQuery};

use self::filter::Filter;
use crate::{Caller, ErrorKind, LinkDetails, Links, Result, ServiceError, parse_cursor};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 1_000;
const MAX_EXAMINED: usize = 2_000;
const TOTALS_AT_ONCE: usize = 64;
/// Each read counts as at least this many links, so that a page does not go through endless empty
/// workspaces.
const LEAST_STRETCH: usize = 20;
/// With the links' other fields, a page stays inside Lambda's 6 MB.
const MAX_TARGET_BYTES: usize = 1_000_000;

impl Links {
    pub async fn list(&self, caller: &Caller, asked: &LinksQuery) -> Result<Page<LinkDetails>> {
        let Page { items, next } = self.uncounted_page(caller, asked).await?;
        let mut items = self.all_with_clicks(items).await?;
        self.settle_old_hosts(&mut items).await?;
        Ok(Page { items, next })
    }

    /// As [`Self::list`], without the read for each link that its clicks cost.
    pub async fn find(&self, caller: &Caller, asked: &LinksQuery) -> Result<Page<Link>> {
        self.uncounted_page(caller, asked).await?.try_map(|details| Ok(details.link))
    }

    async fn uncounted_page(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
    ) -> Result<Page<LinkDetails>> {
        let owner = owner_asked_for(caller, asked)?;
        let filter = Filter::new(&self.policy, asked)?;
        let cursor = parse_cursor(asked.cursor.as_deref())?;
        cursor.iter().try_for_each(|cursor| owner.check_cursor(cursor))?;
        let limit = limit_asked_for(asked)?;

        let Some(id) = &asked.external_id else {
            let is_by_oldest = asked.sort == Some(LinkOrder::Oldest);
            let order = if is_by_oldest { Order::OldestFirst } else { Order::NewestFirst };
            return self.next_matches(&owner, &filter, order, cursor, limit).await;
        };
        let id = id.parse().map_err(|error| ErrorKind::InvalidText.on("external_id", error))?;
        let link = self.link_by_external_id(&owner, &id).await?;
        Ok(Page { items: self.matching(link.into_iter().collect(), &filter).await?, next: None })
    }

    async fn next_matches(
        &self,
        owner: &Owner,
        filter: &Filter<'_>,
        order: Order,
        mut next: Option<Cursor>,
        limit: usize,
    ) -> Result<Page<LinkDetails>> {
        let mut items = Vec::<LinkDetails>::new();
        let mut examined = 0;
        let mut bytes = 0;
        let is_later_page = next.is_some();
        loop {
            // If a filter matches few links, read more at a time. So does a search after its first page.
            let least = if is_later_page && filter.is_search() { MAX_EXAMINED } else { examined };
            let wanted = (limit - items.len()).max(least).min(MAX_EXAMINED - examined);
            let stretch = self.store.links_in_order(owner, order, next.as_ref(), wanted).await?;
            (examined, next) = (examined + stretch.items.len().max(LEAST_STRETCH), stretch.next);
            for details in self.matching(stretch.items, filter).await? {
                if items.len() == limit || bytes > MAX_TARGET_BYTES {
                    return Ok(Page {
                        next: items.last().map(|last| owner.cursor_after(&last.link)),
                        items,
                    });
                }
                bytes += details.link.target_bytes();
                items.push(details);
            }
            if next.is_none() || items.len() == limit || examined >= MAX_EXAMINED {
                return Ok(Page { items, next });
            }
        }
    }

    async fn matching(
        &self,
        mut links: Vec<Link>,
        filter: &Filter<'_>,
    ) -> Result<Vec<LinkDetails>> {
        links.retain(|link| filter.admits(link));
        let screening = self.screen_links(&links).await?;
        let details = links.into_iter().map(|link| self.with_status(link, &screening, 0));
        Ok(details
            .filter(|details| filter.status.is_none_or(|status| status == details.status))
            .collect())
    }

    async fn all_with_clicks(&self, links: Vec<LinkDetails>) -> Result<Vec<LinkDetails>> {
        let with_clicks = async |mut details: LinkDetails| {
            details.clicks += self.store.total_clicks(&details.link.id).await?;
            Ok(details)
        };
        let reads: Vec<_> = links.into_iter().map(with_clicks).collect();
        stream::iter(reads).buffered(TOTALS_AT_ONCE).try_collect().await
    }

    async fn link_by_external_id(&self, owner: &Owner, id: &ExternalId) -> Result<Option<Link>> {
        let Owner::Workspace(workspace) = owner else { return Ok(None) };
        let Some(receipt) =
            self.store.receipt(RequestName::External(workspace, id), self.clock.now()).await?
        else {
            return Ok(None);
        };
        Ok(self
            .store
            .link(&receipt.link)
            .await?
            .filter(|link| link.id == receipt.link_id && !link.state.erased))
    }
}

fn limit_asked_for(asked: &LinksQuery) -> Result<usize> {
    let limit = asked.limit.unwrap_or(DEFAULT_LIMIT);
    if (1..=MAX_LIMIT).contains(&limit) {
        Ok(limit)
    } else {
        Err(ServiceError::invalid_limit(MAX_LIMIT))
    }
}

fn owner_asked_for(caller: &Caller, asked: &LinksQuery) -> Result<Owner> {
    let workspace = caller.scope(Role::Read, asked.workspace.as_deref(), "listing links")?;
    if asked.all_workspaces == Some(true) {
        caller.require_root("listing the links of all workspaces")?;
        let is_narrowed =
            workspace.is_some() || asked.anonymous == Some(true) || asked.external_id.is_some();
        if is_narrowed {
            Err(ErrorKind::InvalidQuery.because(
                "all_workspaces cannot be combined with workspace, anonymous or external_id",
            ))
        } else {
            Ok(Owner::Anyone)
        }
    } else if asked.anonymous == Some(true) {
        caller.require_root("listing anonymous links").and(Ok(Owner::Nobody))
    } else {
        Ok(Owner::Workspace(workspace.unwrap_or_default()))
    }
}
