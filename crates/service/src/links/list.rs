//! Lists links. The index finds, sorts and counts them.

pub mod compatible;
mod request;

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{ClickTotals, Cursor, ExternalId, Link, Page};
use linnet_index::{
    DamagedLink, Filter, LinkQuery, Listed, Listing, Owner, Progress, Sort, SortKey, Usage,
};
use linnet_store::backend::Read;
use linnet_wire::LinksQuery;
use tracing::instrument;

use crate::{Caller, ErrorKind, LinkDetails, Links, Result, boxed};

const TOTALS_AT_ONCE: usize = 64;
/// With the links' other fields, a page stays inside Lambda's 6 MB.
const MAX_TARGET_BYTES: usize = 2_000_000;

/// A page, and how many there are on all pages.
pub struct Matches<T> {
    pub page: Page<T>,
    pub count: u64,
    /// The short URLs of this page's links that cannot be read.
    pub damaged: Vec<String>,
}

pub struct CountedLink {
    pub link: Link,
    /// Imported clicks count as people's.
    pub clicks: ClickTotals,
}

impl<T> Matches<T> {
    pub fn whole(items: Vec<T>) -> Self {
        Self { count: items.len() as u64, page: Page { items, next: None }, damaged: Vec::new() }
    }
}

impl Links {
    #[instrument(name = "list_links", skip_all)]
    #[boxed]
    pub async fn list(&self, caller: &Caller, asked: &LinksQuery) -> Result<Matches<LinkDetails>> {
        let query = self.read_query(caller, asked).await?;
        if let Some(id) = &asked.external_id {
            let id = id.parse().map_err(|error| ErrorKind::InvalidText.on("external_id", error))?;
            let items = self
                .describe_all(self.by_external_id(&query, &id).await?.into_iter().collect())
                .await?;
            return Ok(Matches::whole(items));
        }
        let Listing { mut links, next, count, damaged } = self.index.list(&query).await?;
        let next = cut_to_size(&mut links).or(next);
        let items = self.describe_all(self.with_clicks(&query, links).await?).await?;
        Ok(Matches { page: Page { items, next }, count, damaged: self.short_urls(&damaged) })
    }

    /// As [`Self::list`], for those that also pass `filter`, and without the reads that clicks and statuses cost.
    #[instrument(name = "find_links", skip_all)]
    #[boxed]
    pub async fn find(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
        filter: Filter,
    ) -> Result<Matches<Link>> {
        let query = self.read_query(caller, asked).await?;
        self.matches(LinkQuery { filter: Filter::all([query.filter, filter]), ..query }).await
    }

    /// For a request that has `expires_before`.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn soonest_to_expire(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
    ) -> Result<Matches<Link>> {
        let query = self.read_query(caller, asked).await?;
        self.matches(LinkQuery { sort: Sort::ascending(SortKey::Expiry), ..query }).await
    }

    /// The next part of a whole list, with the index's totals. The count is of the whole.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn export_part(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
        filter: Filter,
        progress: &mut Progress,
    ) -> Result<Matches<LinkDetails>> {
        let query = self.read_query(caller, asked).await?;
        let query =
            LinkQuery { filter: Filter::all([query.filter, filter]), shows_clicks: true, ..query };
        let Listing { links, count, damaged, .. } =
            self.index.next_of_all(query.clone(), progress).await?;
        let items = self.describe_all(self.with_clicks(&query, links).await?).await?;
        Ok(Matches { count, damaged: self.short_urls(&damaged), ..Matches::whole(items) })
    }

    fn short_urls(&self, links: &[DamagedLink]) -> Vec<String> {
        links.iter().map(|link| self.policy.base_url.short_url(&link.key)).collect()
    }

    pub(crate) async fn matches(&self, query: LinkQuery) -> Result<Matches<Link>> {
        let Listing { links, next, count, damaged } = self.index.list(&query).await?;
        let items = links.into_iter().map(|listed| listed.link).collect();
        Ok(Matches { page: Page { items, next }, count, damaged: self.short_urls(&damaged) })
    }

    /// A list that goes by clicks shows the totals that it went by. Any other shows the latest.
    async fn with_clicks(&self, query: &LinkQuery, links: Vec<Listed>) -> Result<Vec<CountedLink>> {
        if query.goes_by_clicks() {
            return Ok(links
                .into_iter()
                .map(|Listed { link, clicks, .. }| CountedLink { link, clicks })
                .collect());
        }
        let reads: Vec<_> = links.into_iter().map(|listed| self.counted(listed.link)).collect();
        stream::iter(reads).buffered(TOTALS_AT_ONCE).try_collect().await
    }

    async fn counted(&self, link: Link) -> Result<CountedLink> {
        let mut clicks = self.store.link_totals(&link.id, Read::Eventual).await?;
        clicks.people += link.origin.imported_clicks.unwrap_or(0);
        Ok(CountedLink { link, clicks })
    }

    async fn describe_all(&self, links: Vec<CountedLink>) -> Result<Vec<LinkDetails>> {
        let screening = self.screen_links(links.iter().map(|each| &each.link)).await?;
        let describe = |CountedLink { link, clicks }| LinkDetails {
            clicks: clicks.people,
            ..self.with_status(link, &screening, 0)
        };
        let mut all: Vec<_> = links.into_iter().map(describe).collect();
        self.settle_old_hosts(&mut all).await?;
        Ok(all)
    }

    async fn by_external_id(
        &self,
        query: &LinkQuery,
        id: &ExternalId,
    ) -> Result<Option<CountedLink>> {
        let Owner::Workspace(workspace) = &query.owner else { return Ok(None) };
        let Some(link) = self.link_with_id(workspace, id).await?.filter(|link| !link.state.erased)
        else {
            return Ok(None);
        };
        let is_used_up = self.store.clicks_left(&[&link]).await?.get(&link.id) == Some(&0);
        let found = self.counted(link).await?;
        let people = found.clicks.people - found.link.origin.imported_clicks.unwrap_or(0);
        let usage = Usage { people, bots: found.clicks.bots, is_used_up };
        Ok(query.filter.admits(&found.link, usage).then_some(found))
    }
}

/// Returns where the list goes on, if very long targets have ended the page early.
fn cut_to_size(links: &mut Vec<Listed>) -> Option<Cursor> {
    let mut bytes = 0;
    let is_beyond = |listed: &Listed| {
        let before = bytes;
        bytes += listed.link.content_bytes();
        before > MAX_TARGET_BYTES
    };
    links.truncate(links.iter().position(is_beyond)?);
    links.last().map(Listed::cursor)
}
