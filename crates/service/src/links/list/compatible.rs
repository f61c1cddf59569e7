//! What other shorteners' APIs ask, such as a page by its number or a grand total. To them, a link that was
//! withdrawn no longer exists, and an archived one is like any other.

use std::ops::Range;

use linnet_domain::{ClickTotals, Link, Role, Tag, Workspace};
use linnet_index::{Filter, LinkQuery, Listing, Owner, Sort, Totals};
use tracing::instrument;

use super::CountedLink;
use crate::{Caller, ErrorKind, LinkName, Links, Result, ServiceError, boxed};

pub use super::request::read_search;

const MAX_PAGE: usize = 5_000;
const CANDIDATES_AT_FIRST: usize = 10;

pub struct WorkspaceTotals {
    pub links: u64,
    pub clicks: ClickTotals,
}

impl Links {
    /// `None` if the caller has no such link, or it was withdrawn.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn in_use(&self, caller: &Caller, name: &LinkName) -> Result<Option<CountedLink>> {
        match ErrorKind::LinkNotFound.to_none(self.reachable(caller, name).await)? {
            Some(link) if !link.is_withdrawn() => self.counted(link).await.map(Some),
            _ => Ok(None),
        }
    }

    /// The links at these places of a list, and how many it has. With no `sort`, so many random ones.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn numbered_page(
        &self,
        caller: &Caller,
        filter: Filter,
        sort: Option<Sort>,
        places: Range<usize>,
    ) -> Result<(Vec<CountedLink>, u64)> {
        let query = in_use_query(caller, filter, places.len().min(MAX_PAGE + 1))?;
        let query = match sort {
            Some(sort) => LinkQuery { sort, skip: places.start, ..query },
            None => LinkQuery { is_random: true, ..query },
        };
        let Listing { links, count, damaged, .. } = self.index.list(&query).await?;
        // Those APIs' replies have no place to name it.
        if let Some(short_url) = self.short_urls(&damaged).first() {
            return Err(ServiceError::link_damaged(short_url));
        }
        if links.len() > MAX_PAGE {
            return Err(ServiceError::invalid_limit(MAX_PAGE));
        }
        Ok((self.with_clicks(&query, links).await?, count))
    }

    /// The newest link that passes the filter, and has the options that `will_do` asks for.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn existing(
        &self,
        caller: &Caller,
        filter: Filter,
        will_do: &(dyn for<'a> Fn(&'a Link) -> bool + Sync),
    ) -> Result<Option<CountedLink>> {
        let mut query = in_use_query(caller, filter, CANDIDATES_AT_FIRST)?;
        loop {
            let page = self.matches(query.clone()).await?.page;
            if let Some(link) = page.items.into_iter().find(will_do) {
                return self.counted(link).await.map(Some);
            } else if page.next.is_none() {
                return Ok(None);
            }
            query = LinkQuery { after: page.next, limit: MAX_PAGE, ..query };
        }
    }

    /// By name.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn tags_in_use(
        &self,
        caller: &Caller,
        needs_clicks: bool,
    ) -> Result<Vec<(Tag, Totals)>> {
        let mut tags =
            self.index.tags(&workspace_of(caller)?, None, usize::MAX, needs_clicks).await?;
        tags.retain(|(_, totals)| totals.links_in_use > 0);
        Ok(tags)
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn is_tag_in_use(&self, caller: &Caller, name: &str) -> Result<bool> {
        let workspace = workspace_of(caller)?;
        let Ok(tag) = name.parse() else { return Ok(false) };
        Ok(self.index.totals(&workspace, Some(&tag)).await?.links_in_use > 0)
    }

    /// The clicks of withdrawn links stay in it.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn workspace_totals(&self, caller: &Caller) -> Result<WorkspaceTotals> {
        let workspace = workspace_of(caller)?;
        let totals = self.index.totals(&workspace, None).await?;
        let mut clicks = self.store.workspace_totals(&workspace).await?;
        clicks.people += totals.imported_clicks;
        Ok(WorkspaceTotals { links: totals.links_in_use, clicks })
    }
}

fn in_use_query(caller: &Caller, filter: Filter, limit: usize) -> Result<LinkQuery> {
    let filter = Filter::all([filter, !Filter::withdrawn()]);
    Ok(LinkQuery::new(Owner::Workspace(workspace_of(caller)?), filter, limit))
}

fn workspace_of(caller: &Caller) -> Result<Workspace> {
    Ok(caller.scope(Role::Read, None, "listing links")?.unwrap_or_default())
}
