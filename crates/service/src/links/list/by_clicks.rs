//! Lists links with the most clicked first. No index has the totals, so each matching link's is read.

use std::cmp::Reverse;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use linnet_domain::{Cursor, InvalidCursor, LinkId, Page};
use linnet_wire::LinksQuery;

use super::filter::Filter;
use super::{MAX_EXAMINED, MAX_TARGET_BYTES, limit_asked_for, owner_asked_for};
use crate::{Caller, LinkDetails, Links, ServiceError, parse_cursor};

const MAX_RANKED: usize = 20_000;
/// A person is waiting, and API Gateway gives up at 30 s.
const MAX_TIME: SignedDuration = SignedDuration::from_secs(15);
const TOTALS_AT_ONCE: usize = 64;

pub struct Ranking {
    pub page: Page<LinkDetails>,
    /// How many of the newest matching links were ranked, if that was not all.
    pub ranked_only: Option<usize>,
}

type Rank = (Reverse<u64>, LinkId);

impl Links {
    pub async fn list_by_clicks(
        &self,
        caller: &Caller,
        asked: &LinksQuery,
    ) -> Result<Ranking, ServiceError> {
        if asked.external_id.is_some() {
            return Ok(Ranking { page: self.list(caller, asked).await?, ranked_only: None });
        }
        let (owner, limit) = (owner_asked_for(caller, asked)?, limit_asked_for(asked)?);
        let filter = Filter::new(&self.policy, asked)?;
        let after = parse_cursor(asked.cursor.as_deref())?.map(parse_rank).transpose()?;
        let (deadline, mut best, mut ranked, mut next) =
            (self.clock.now() + MAX_TIME, Vec::new(), 0, None);
        let is_complete = loop {
            let stretch = self.store.links_before(&owner, next.as_ref(), MAX_EXAMINED).await?;
            let mut matching = self.matching(stretch.items, &filter).await?;
            let has_surplus = ranked + matching.len() > MAX_RANKED;
            matching.truncate(MAX_RANKED - ranked);
            ranked += matching.len();
            let totals: Vec<_> =
                matching.into_iter().map(|details| self.with_counted_clicks(details)).collect();
            let counted: Vec<_> =
                stream::iter(totals).buffer_unordered(TOTALS_AT_ONCE).try_collect().await?;
            best.extend(counted.into_iter().filter(|details| Some(rank(details)) > after));
            best.sort_by_cached_key(rank);
            // One more shows that there is a next page.
            best.truncate(limit + 1);
            next = stretch.next;
            if has_surplus || next.is_none() || self.clock.now() > deadline {
                break !has_surplus && next.is_none();
            }
            tokio::task::yield_now().await;
        };
        Ok(Ranking { page: first_page(best, limit), ranked_only: (!is_complete).then_some(ranked) })
    }
}

fn first_page(mut best: Vec<LinkDetails>, limit: usize) -> Page<LinkDetails> {
    let mut bytes = 0;
    let fits = |details: &&LinkDetails| {
        let before = bytes;
        bytes += details.link.target_bytes();
        before <= MAX_TARGET_BYTES
    };
    let shown = best.iter().take(limit).take_while(fits).count();
    let has_more = best.len() > shown;
    best.truncate(shown);
    let last = best.last().filter(|_| has_more);
    Page {
        next: last.map(|last| Cursor(format!("clicks {} {}", last.clicks, last.link.id))),
        items: best,
    }
}

fn rank(details: &LinkDetails) -> Rank {
    (Reverse(details.clicks), details.link.id.clone())
}

fn parse_rank(Cursor(text): Cursor) -> Result<Rank, InvalidCursor> {
    let (clicks, id) =
        text.strip_prefix("clicks ").and_then(|rest| rest.split_once(' ')).ok_or(InvalidCursor)?;
    Ok((Reverse(clicks.parse().map_err(|_| InvalidCursor)?), LinkId::from_stored(id)))
}
