//! Goes through links one by one, for the questions that no index answers.

use jiff::SignedDuration;
use linnet_domain::{Cursor, Deadline, Link};
use linnet_store::Owner;

use crate::{Links, Result};

/// A person is waiting, and API Gateway gives up at 30 s.
const MAX_TIME: SignedDuration = SignedDuration::from_secs(10);
const STRETCH: usize = 2_000;

/// An owner's links, newest first, for as long as there is time.
pub struct Walk<'a> {
    links: &'a Links,
    owner: &'a Owner,
    deadline: Deadline,
    /// Where a later walk would go on.
    pub next: Option<Cursor>,
    pub examined: u64,
    pub is_complete: bool,
}

impl Links {
    pub(crate) fn walk<'a>(&'a self, owner: &'a Owner, next: Option<Cursor>) -> Walk<'a> {
        let deadline = self.clock.deadline_in(MAX_TIME);
        Walk { links: self, owner, deadline, next, examined: 0, is_complete: false }
    }

    /// Hands each link to `take`. The walk that it returns says how far it got.
    pub(crate) async fn survey<'a>(
        &'a self,
        owner: &'a Owner,
        mut take: impl FnMut(&Link),
    ) -> Result<Walk<'a>> {
        let mut walk = self.walk(owner, None);
        while let Some(links) = walk.stretch().await? {
            links.iter().for_each(&mut take);
        }
        Ok(walk)
    }
}

impl Walk<'_> {
    /// `None` after the last link, or when time has run out.
    pub async fn stretch(&mut self) -> Result<Option<Vec<Link>>> {
        if self.is_complete || self.deadline.has_passed() {
            return Ok(None);
        }
        tokio::task::yield_now().await;
        let page = self.links.store.links_before(self.owner, self.next.as_ref(), STRETCH).await?;
        self.examined += page.items.len() as u64;
        (self.is_complete, self.next) = (page.next.is_none(), page.next);
        Ok(Some(page.items))
    }
}
