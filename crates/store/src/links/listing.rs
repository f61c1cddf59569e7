//! The index that lists a workspace's links by their age.
//!
//! A workspace's links are spread over eight partitions, so that none is overloaded.

use futures_util::future::try_join_all;
use linnet_domain::{Cursor, InvalidCursor, Link, Order, Page, Workspace};

use super::link_item::{
    self, LISTING_BUCKETS, NOBODY, TIME_DIGITS, listing_partition, position_of,
};
use crate::{Result, Store};

/// Whose links a list holds.
#[derive(Clone)]
pub enum Owner {
    Workspace(Workspace),
    /// The links that were made without a key.
    Nobody,
    /// Those, and then each workspace's in turn. Its cursors end in a space and whose turn it is.
    Anyone,
}

impl Owner {
    /// Where the list goes on after a link.
    pub fn cursor_after(&self, link: &Link) -> Cursor {
        match self {
            Self::Anyone => in_turn_of(link.workspace.as_ref(), &position_of(link).0),
            Self::Workspace(_) | Self::Nobody => position_of(link),
        }
    }

    /// Refuses the cursor of another kind of list, which would give a wrong page in silence.
    pub fn check_cursor(&self, Cursor(text): &Cursor) -> Result<(), InvalidCursor> {
        let time = text.as_bytes().get(..TIME_DIGITS);
        let is_ours = time.is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
            && text.contains(' ') == matches!(self, Self::Anyone);
        is_ours.then_some(()).ok_or(InvalidCursor)
    }
}

impl Store {
    /// The next links of a list, newest first: roughly `wanted`, with none skipped.
    pub async fn links_before(
        &self,
        owner: &Owner,
        before: Option<&Cursor>,
        wanted: usize,
    ) -> Result<Page<Link>> {
        self.links_in_order(owner, Order::NewestFirst, before, wanted).await
    }

    pub async fn links_in_order(
        &self,
        owner: &Owner,
        order: Order,
        past: Option<&Cursor>,
        wanted: usize,
    ) -> Result<Page<Link>> {
        let position = past.map_or(start(order), |cursor| &cursor.0);
        match owner {
            Owner::Workspace(name) => self.merged(Some(name), order, position, wanted).await,
            Owner::Nobody => self.merged(None, order, position, wanted).await,
            Owner::Anyone => self.list_all_owners(order, position, wanted).await,
        }
    }

    pub async fn has_links(&self) -> Result<bool> {
        let mut page = self.links_before(&Owner::Anyone, None, 1).await?;
        while page.items.is_empty() && page.next.is_some() {
            page = self.links_before(&Owner::Anyone, page.next.as_ref(), 1).await?;
        }
        Ok(!page.items.is_empty())
    }

    async fn list_all_owners(
        &self,
        order: Order,
        cursor: &str,
        wanted: usize,
    ) -> Result<Page<Link>> {
        let (position, turn) = cursor.split_once(' ').unwrap_or((cursor, NOBODY));
        let workspace = (turn != NOBODY).then(|| Workspace::from_stored(turn));
        let page = self.merged(workspace.as_ref(), order, position, wanted).await?;
        let start_of = |workspace| in_turn_of(Some(&workspace), start(order));
        let next = match (page.next, workspace) {
            (Some(next), same) => Some(in_turn_of(same.as_ref(), &next.0)),
            (None, None) => Some(start_of(Workspace::default())),
            (None, Some(done)) => self.workspace_after(&done).await?.map(start_of),
        };
        Ok(Page { items: page.items, next })
    }

    async fn merged(
        &self,
        workspace: Option<&Workspace>,
        order: Order,
        past: &str,
        wanted: usize,
    ) -> Result<Page<Link>> {
        // Buckets are uneven, and the merge ends where the first of them runs out.
        let each = wanted.div_ceil(LISTING_BUCKETS) * 3 / 2 + 4;
        let reads: Vec<_> = (0..LISTING_BUCKETS)
            .map(|bucket| self.bucket(listing_partition(workspace, bucket), order, past, each))
            .collect();
        let pages = try_join_all(reads).await?;

        let ends = pages.iter().filter_map(|page| page.next.clone());
        let next = if order == Order::NewestFirst { ends.max() } else { ends.min() };
        let mut items: Vec<_> = pages.into_iter().flat_map(|page| page.items).collect();
        items.sort_by_cached_key(position_of);
        if order == Order::NewestFirst {
            items.reverse();
        }
        if let Some(end) = &next {
            items.truncate(items.partition_point(|link| match order {
                Order::NewestFirst => position_of(link) >= *end,
                Order::OldestFirst => position_of(link) <= *end,
            }));
        }
        Ok(Page { items, next })
    }

    async fn bucket(
        &self,
        partition: String,
        order: Order,
        past: &str,
        limit: usize,
    ) -> Result<Page<Link>> {
        let page = self.backend.query_listing(&partition, order, past, limit).await?;
        page.try_map(|item| link_item::decode(&item))
    }
}

/// A position that comes before every link's.
fn start(order: Order) -> &'static str {
    match order {
        Order::NewestFirst => "999999999999999",
        Order::OldestFirst => "000000000000000",
    }
}

fn in_turn_of(workspace: Option<&Workspace>, position: &str) -> Cursor {
    Cursor(format!("{position} {}", workspace.map_or(NOBODY, Workspace::as_str)))
}
