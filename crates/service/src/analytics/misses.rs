//! The codes that people asked for and did not find. After a move, these are the links that were left behind.

use linnet_clicks::{Cut, DateRange, MissedCodes};
use linnet_domain::{Calendar, Code, Domain, LinkKey, Role, Slot, Subject};

use crate::{Analytics, Caller, Result, ServiceError};

const ACTION: &str = "reading the codes that were not found";
const MAX_LISTED: usize = 100;
/// Some of the most visited may have their links by now.
const MAX_CHECKED: usize = 500;

#[derive(Debug)]
pub struct Misses {
    pub domain: Domain,
    pub range: DateRange,
    /// The most visited first, with their visits.
    pub codes: Vec<(Code, u64)>,
}

impl Analytics {
    /// Days are in UTC, since the default domain is no workspace's.
    pub async fn misses(
        &self,
        caller: &Caller,
        domain: Option<&str>,
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<Misses> {
        let domain = self.own_domain(caller, domain).await?;
        let range =
            DateRange::parse(from, to, &Cut::AsCounted, Calendar::default(), self.clock.now())?;
        let mut missed = MissedCodes::default();
        let add = |_, summary| {
            missed.add(summary);
            Ok::<_, ServiceError>(())
        };
        self.store
            .each_daily_summary(&Subject::Misses(domain.clone()), &range.summary_dates(), add)
            .await?;

        let mut codes = missed.most_visited_first();
        codes.truncate(MAX_CHECKED);
        let slot = |code: &Code| Slot::Code(LinkKey { domain: domain.clone(), code: code.clone() });
        let slots: Vec<_> = codes.iter().map(|(code, _)| slot(code)).collect();
        let taken = self.store.recent_occupants(&slots).await?.found;
        codes.retain(|(code, _)| !taken.contains_key(&slot(code)));
        codes.truncate(MAX_LISTED);
        Ok(Misses { domain, range, codes })
    }

    async fn own_domain(&self, caller: &Caller, host: Option<&str>) -> Result<Domain> {
        let workspace = caller.scope(Role::Admin, None, ACTION)?;
        let domain = self.links.policy.domain_named(host)?;
        let Some(host) = domain.host() else {
            caller.require_root("reading the codes that were not found on the default domain")?;
            return Ok(domain);
        };
        match self.store.domain(host).await? {
            Some(held) if workspace.is_none_or(|own| own == held.workspace) => Ok(domain),
            _ => Err(ServiceError::domain_not_found(host)),
        }
    }
}
