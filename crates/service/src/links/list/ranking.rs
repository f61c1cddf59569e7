//! Lists links by their clicks or their codes. No index has those orders, so each page goes through
//! all the matching links and keeps the best.

use std::cmp::Reverse;

use linnet_domain::{Cursor, InvalidCursor, LinkId, Page};
use linnet_wire::{LinkOrder, LinksQuery};

use super::filter::Filter;
use super::{MAX_TARGET_BYTES, limit_asked_for, owner_asked_for};
use crate::{Caller, LinkDetails, Links, Result, parse_cursor};

pub struct Ranking {
    pub page: Page<LinkDetails>,
    /// How many of the newest matching links were ranked, if time ran out before the last.
    pub ranked_only: Option<usize>,
}

/// A link's place in a list. The id decides between equals.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Clicks(Reverse<u64>, LinkId),
    Code(String, LinkId),
}

impl Links {
    /// A page in the order that `asked` names.
    pub async fn list_sorted(&self, caller: &Caller, asked: &LinksQuery) -> Result<Ranking> {
        let by_clicks = match asked.sort.filter(|_| asked.external_id.is_none()) {
            Some(LinkOrder::Clicks) => true,
            Some(LinkOrder::Code) => false,
            Some(LinkOrder::Newest | LinkOrder::Oldest) | None => {
                return Ok(Ranking { page: self.list(caller, asked).await?, ranked_only: None });
            }
        };
        let owner = owner_asked_for(caller, asked)?;
        let limit = limit_asked_for(asked)?;
        let filter = Filter::new(&self.policy, asked)?;
        let cursor = parse_cursor(asked.cursor.as_deref())?;
        let after = cursor.map(|cursor| Rank::parse(&cursor, by_clicks)).transpose()?;
        let rank = |details: &LinkDetails| Rank::of(details, by_clicks);

        let mut walk = self.walk(&owner, None);
        let mut best = Vec::new();
        let mut ranked = 0;
        while let Some(links) = walk.stretch().await? {
            let mut matching = self.matching(links, &filter).await?;
            ranked += matching.len();
            if by_clicks {
                matching = self.all_with_clicks(matching).await?;
            }
            best.extend(matching.into_iter().filter(|details| Some(rank(details)) > after));
            best.sort_by_cached_key(rank);
            // One more shows that there is a next page.
            best.truncate(limit + 1);
        }
        let mut page = first_page(best, limit, rank);
        if !by_clicks {
            page.items = self.all_with_clicks(page.items).await?;
        }
        self.settle_old_hosts(&mut page.items).await?;
        Ok(Ranking { page, ranked_only: (!walk.is_complete).then_some(ranked) })
    }
}

fn first_page(
    mut best: Vec<LinkDetails>,
    limit: usize,
    rank: impl Fn(&LinkDetails) -> Rank,
) -> Page<LinkDetails> {
    let mut bytes = 0;
    let fits = |details: &&LinkDetails| {
        let before = bytes;
        bytes += details.link.target_bytes();
        before <= MAX_TARGET_BYTES
    };
    let shown = best.iter().take(limit).take_while(fits).count();
    let has_more = best.len() > shown;
    best.truncate(shown);
    Page { next: best.last().filter(|_| has_more).map(|last| rank(last).to_cursor()), items: best }
}

impl Rank {
    fn of(LinkDetails { link, clicks, .. }: &LinkDetails, by_clicks: bool) -> Self {
        if by_clicks {
            Self::Clicks(Reverse(*clicks), link.id.clone())
        } else {
            Self::Code(link.key.code.folded().to_string(), link.id.clone())
        }
    }

    fn to_cursor(&self) -> Cursor {
        Cursor(match self {
            Self::Clicks(Reverse(clicks), id) => format!("clicks {clicks} {id}"),
            Self::Code(code, id) => format!("code {code} {id}"),
        })
    }

    fn parse(Cursor(text): &Cursor, by_clicks: bool) -> Result<Self, InvalidCursor> {
        let rest = text.strip_prefix(if by_clicks { "clicks " } else { "code " });
        let (value, id) = rest.and_then(|rest| rest.rsplit_once(' ')).ok_or(InvalidCursor)?;
        let id = LinkId::from_stored(id);
        Ok(if by_clicks {
            Self::Clicks(Reverse(value.parse().map_err(|_| InvalidCursor)?), id)
        } else {
            Self::Code(value.to_owned(), id)
        })
    }
}
