//! How much of its click limit a link has used. The count is in the limits table, so the redirect
//! needs no right to write links.

use std::collections::HashMap;

use linnet_domain::{ClickLimit, Link, LinkId};
use serde::Deserialize;

use crate::backend::{Change, Key, Read, Table, Test, When};
use crate::{Store, StoreError, Write};

const PREFIX: &str = "clicks#";

#[derive(Deserialize)]
struct CountItem {
    used: u64,
}

impl Store {
    /// Lost if none is left.
    pub async fn take_click(&self, link: &LinkId, limit: ClickLimit) -> Result<Write, StoreError> {
        let allowed @ 1.. = limit.left(0) else { return Ok(Write::Lost) };
        let has_room = When::AbsentOr(Test::Below("used", allowed.cast_signed()));
        let take = Change::Increment(key(link), "used", has_room);
        Ok(self.backend.commit(Table::Limits, vec![take]).await?.into())
    }

    /// For those of the links that have a limit. Others cost no read.
    pub async fn clicks_left(&self, links: &[&Link]) -> Result<HashMap<LinkId, u64>, StoreError> {
        let limited = || links.iter().filter_map(|link| Some((&link.id, link.click_limit?)));
        let keys = limited().map(|(id, _)| key(id)).collect();
        let mut used = HashMap::new();
        for item in self.backend.get_many(Table::Limits, keys, Read::Consistent).await? {
            used.insert(item.key.clone(), item.decode::<CountItem>()?.used);
        }
        let left = |(id, limit): (&LinkId, ClickLimit)| {
            (id.clone(), limit.left(used.get(&key(id)).copied().unwrap_or(0)))
        };
        Ok(limited().map(left).collect())
    }
}

fn key(link: &LinkId) -> Key {
    Key::new(format!("{PREFIX}{link}"), "limit")
}
