//! The index that lists a workspace's links, newest first.

use std::cmp::Reverse;

use futures_util::future::try_join_all;
use linnet_domain::{Cursor, InvalidCursor, Link, Page, Workspace};

pub use super::link_item::position_of;
use super::link_item::{self, LISTING_BUCKETS, TIME_DIGITS, listing_partition};
use crate::{Store, StoreError};

/// Refuses the cursor of another kind of list, which would give a wrong page in silence.
pub fn check_position(cursor: &Cursor) -> Result<(), InvalidCursor> {
    let time = cursor.0.as_bytes().get(..TIME_DIGITS);
    time.is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
        .then_some(())
        .ok_or(InvalidCursor)
}

impl Store {
    /// The next links of a workspace, or the next anonymous ones: roughly `wanted`, with none skipped.
    pub async fn links_before(
        &self,
        workspace: Option<&Workspace>,
        before: Option<&Cursor>,
        wanted: usize,
    ) -> Result<Page<Link>, StoreError> {
        // Buckets are uneven, and the merge ends where the first of them runs out.
        let each = wanted.div_ceil(LISTING_BUCKETS) * 3 / 2 + 4;
        let reads: Vec<_> = (0..LISTING_BUCKETS)
            .map(|bucket| self.bucket_before(listing_partition(workspace, bucket), before, each))
            .collect();
        let pages = try_join_all(reads).await?;

        let next = pages.iter().filter_map(|page| page.next.clone()).max();
        let mut items: Vec<_> = pages.into_iter().flat_map(|page| page.items).collect();
        items.retain(|link| Some(position_of(link)) >= next);
        items.sort_by_cached_key(|link| Reverse(position_of(link)));
        Ok(Page { items, next })
    }

    async fn bucket_before(
        &self,
        partition: String,
        before: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<Link>, StoreError> {
        // `~` sorts after every position.
        let before = before.map_or("~", |cursor| &cursor.0);
        let page = self.backend.query_listing(&partition, before, limit).await?;
        page.try_map(|item| link_item::decode(&item))
    }
}
