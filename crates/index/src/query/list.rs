//! A page of links, and how many there are.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use linnet_domain::{ClickTotals, Cursor, InvalidCursor, Link, LinkKey, Workspace};
use linnet_store::StoreError;
use rand::seq::{SliceRandom, index};

use super::export::Seen;
use super::selection::{Hit, Selection};
use super::sort::Place;
use crate::document::terms::Field;
use crate::{Filter, Index, Result, Sort, SortKey, retrying};

/// Bounds the memory that skipping takes.
const MAX_HITS: usize = 10_000;
const WORKSPACES_AT_ONCE: usize = 32;

#[derive(Clone, Debug)]
pub struct LinkQuery {
    pub owner: Owner,
    pub filter: Filter,
    pub sort: Sort,
    pub after: Option<Cursor>,
    /// For a page that is asked for by its number.
    pub skip: usize,
    pub limit: usize,
    /// Gives any of the matches, in any order.
    pub is_random: bool,
    /// Whether the caller goes by [`Listed::clicks`], though neither the filter nor the order does.
    pub shows_clicks: bool,
}

/// Whose links a list holds.
#[derive(Clone, Debug)]
pub enum Owner {
    Workspace(Workspace),
    /// The links that were made without a key.
    Nobody,
    Anyone,
}

pub struct Listing {
    /// As many as were asked for, unless they are the last.
    pub links: Vec<Listed>,
    pub next: Option<Cursor>,
    /// Of all pages.
    pub count: u64,
    /// Those of this page that cannot be read.
    pub damaged: Vec<DamagedLink>,
}

/// What the index still knows of it.
pub struct DamagedLink {
    pub key: LinkKey,
    pub workspace: Option<Workspace>,
    pub created_at: Timestamp,
}

pub struct Listed {
    pub link: Link,
    /// As the index has them, with imported ones.
    pub clicks: ClickTotals,
    pub(super) row: u32,
    place: Place,
}

impl LinkQuery {
    /// The newest first.
    pub fn new(owner: Owner, filter: Filter, limit: usize) -> Self {
        let sort = Sort::NEWEST_FIRST;
        Self {
            owner,
            filter,
            sort,
            after: None,
            skip: 0,
            limit,
            is_random: false,
            shows_clicks: false,
        }
    }

    pub fn goes_by_clicks(&self) -> bool {
        self.shows_clicks || self.sort.goes_by_clicks() || self.filter.asks_about(Field::Clicks)
    }
}

impl Listed {
    /// Where the list goes on after this link.
    pub fn cursor(&self) -> Cursor {
        self.place.to_cursor()
    }
}

impl Index {
    pub async fn list(&self, query: &LinkQuery) -> Result<Listing> {
        self.list_in(self.ready(query.goes_by_clicks()).await?, query, &Seen::default()).await
    }

    /// Looks for a damaged link, so that whatever takes its place takes its row too. DynamoDB's stream tells of
    /// the old row by itself.
    pub async fn trace(&self, key: &LinkKey) -> Result<Option<DamagedLink>> {
        if self.store.backend().change_log().is_none() {
            return Ok(None);
        }
        for filter in [Filter::search(key.code.as_str()), Filter::everything()] {
            let mut query = LinkQuery::new(Owner::Anyone, filter, MAX_HITS);
            loop {
                let Listing { mut damaged, next, .. } = self.list(&query).await?;
                damaged.retain(|link| link.key == *key);
                if !damaged.is_empty() {
                    return Ok(damaged.pop());
                } else if next.is_none() {
                    break;
                }
                query.after = next;
            }
        }
        Ok(None)
    }

    pub(super) async fn list_in(
        &self,
        generation: u64,
        query: &LinkQuery,
        seen: &Seen,
    ) -> Result<Listing> {
        retrying(|| self.try_list(generation, query, seen)).await
    }

    async fn try_list(&self, generation: u64, query: &LinkQuery, seen: &Seen) -> Result<Listing> {
        let mut after =
            query.after.as_ref().map(|cursor| query.sort.place_at(cursor)).transpose()?;
        let mut selections = self.select(generation, query).await?;
        let count = selections.iter().map(|each| each.rows.len()).sum();
        let is_anothers = |place: &Place| {
            selections.iter().all(|each| query.sort.turn_of(each.owner.as_ref()) != place.turn)
        };
        if after.as_ref().is_some_and(is_anothers) {
            return Err(InvalidCursor.into());
        }
        for selection in &mut selections {
            seen.rows_of(selection.owner.as_ref())
                .into_iter()
                .for_each(|rows| selection.rows -= rows);
            if query.is_random {
                keep_sample(selection, query.limit);
            }
        }

        let mut links = Vec::new();
        let mut damaged = Vec::new();
        let mut skip = query.skip;
        let mut has_more = (skip as u64) < count;
        while has_more && links.len() < query.limit {
            // One more shows that the list goes on.
            let wanted = skip.saturating_add(query.limit - links.len()).min(MAX_HITS) + 1;
            let mut hits = next_hits(&selections, query.sort, after.as_ref(), wanted).await?;
            has_more = hits.len() == wanted;
            hits.truncate(wanted - 1);
            after = hits.last().map(|last| last.place.clone());
            let skipped = skip.min(hits.len());
            skip -= skipped;
            links.extend(
                self.read_links(hits.split_off(skipped), &query.filter, &mut damaged).await?,
            );
        }
        if query.is_random {
            links.shuffle(&mut rand::rng());
        }
        let next = after.filter(|_| has_more).map(|place| place.to_cursor());
        Ok(Listing { links, next, count, damaged })
    }

    async fn select(&self, generation: u64, query: &LinkQuery) -> Result<Vec<Selection<'_>>> {
        let mut manifests = match &query.owner {
            Owner::Workspace(workspace) => vec![self.manifest(Some(workspace)).await?],
            Owner::Nobody => vec![self.manifest(None).await?],
            Owner::Anyone => self.manifests().await?,
        };
        manifests.sort_by_cached_key(|manifest| query.sort.turn_of(manifest.owner.as_ref()));
        let selections: Vec<_> = manifests
            .into_iter()
            .map(|manifest| {
                Selection::new(self, manifest.in_generation(generation), query.filter.clone())
            })
            .collect();
        stream::iter(selections).buffered(WORKSPACES_AT_ONCE).try_collect().await
    }

    /// Leaves out a link that has just been moved or deleted or, where the index can lag, that matches no longer.
    async fn read_links(
        &self,
        hits: Vec<Hit>,
        filter: &Filter,
        damaged: &mut Vec<DamagedLink>,
    ) -> Result<Vec<Listed>> {
        let can_lag = self.store.backend().change_log().is_none();
        let keys: Vec<_> = hits.iter().map(|hit| hit.record.key()).collect();
        let mut listed = Vec::with_capacity(hits.len());
        for (Hit { owner, row, place, record }, link) in
            hits.into_iter().zip(self.store.links_at(&keys).await?)
        {
            if let Some(Err(StoreError::Malformed(_))) = link {
                damaged.push(DamagedLink {
                    key: record.key(),
                    workspace: owner,
                    created_at: record.created_at(),
                });
                continue;
            }
            let link = link.transpose()?.filter(|link| {
                link.workspace == owner
                    && link.origin.created_at == record.created_at()
                    && (!can_lag || filter.admits(link, record.usage()))
            });
            listed.extend(link.map(|link| Listed { link, clicks: record.clicks(), row, place }));
        }
        Ok(listed)
    }
}

async fn next_hits(
    selections: &[Selection<'_>],
    sort: Sort,
    after: Option<&Place>,
    limit: usize,
) -> Result<Vec<Hit>> {
    let takes_turns = sort.key == SortKey::Created;
    let reads: Vec<_> = selections.iter().map(|each| each.hits(sort, after, limit)).collect();
    let mut reads = stream::iter(reads).buffered(WORKSPACES_AT_ONCE);
    let mut hits = Vec::new();
    while !(takes_turns && hits.len() == limit)
        && let Some(more) = reads.try_next().await?
    {
        hits.extend(more);
        hits.retain(|hit| after.is_none_or(|after| sort.compare(after, &hit.place).is_lt()));
        hits.sort_by(|one, other| sort.compare(&one.place, &other.place));
        hits.truncate(limit);
    }
    Ok(hits)
}

fn keep_sample(Selection { rows, .. }: &mut Selection<'_>, size: usize) {
    let count = rows.len() as usize;
    let sample = index::sample(&mut rand::rng(), count, size.min(count));
    *rows = sample.iter().filter_map(|nth| rows.select(nth as u32)).collect();
}
