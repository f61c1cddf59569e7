//! The codes that people asked for and did not find. After a move, these are the links that were left behind.

use std::collections::BTreeSet;

use linnet_clicks::{DateRange, MissedCodes, RangeRequest};
use linnet_domain::{
    BrandedDomain, Candidate, Code, Day, Domain, Lookup, Role, Subject, path_segment,
};
use tracing::instrument;

use crate::{Analytics, Caller, Result, ServiceError, boxed};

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
    /// Days are those of the domain's workspace. The default domain has none, so root's `workspace` stands in.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn misses(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        domain: Option<&str>,
        days: &RangeRequest,
    ) -> Result<Misses> {
        let named = caller.administered(workspace, ACTION)?;
        let site = self.own_domain(caller, domain).await?;
        let domain = Domain::from(site.as_ref().map(|site| site.host.clone()));
        let range = self
            .date_range(Some(site.as_ref().map_or(&named, |site| &site.workspace)), days)
            .await?;
        let mut missed = MissedCodes::default();
        let add = |Day { start, end, .. }, summary| {
            // 0.2.0 counted whole UTC days. Such a day goes to the date that has most of it.
            if range.span().contains(&(start + end.duration_since(start) / 2)) {
                missed.add(summary);
            }
            Ok::<_, ServiceError>(())
        };
        self.store
            .each_daily_summary(&Subject::Misses(domain.clone()), &range.summary_dates(), add)
            .await?;

        let mut codes = missed.most_visited_first();
        codes.truncate(MAX_CHECKED);
        let lookups: Vec<_> = codes.iter().map(|(code, _)| lookup_of(code)).collect();
        let candidates = |lookup| candidates_of(lookup, site.as_ref());
        let slots: BTreeSet<_> =
            lookups.iter().flat_map(candidates).map(|each| each.slot).collect();
        let taken =
            self.store.recent_occupants(&slots.into_iter().collect::<Vec<_>>()).await?.found;
        let is_answered = |each: Candidate<'_>| {
            taken
                .get(&each.slot)
                .is_some_and(|found| found.until.is_none() && each.accepts(&found.link))
        };
        let mut answered = lookups.iter().map(|lookup| candidates(lookup).any(is_answered));
        codes.retain(|_| answered.next() == Some(false));
        codes.truncate(MAX_LISTED);
        Ok(Misses { domain, range, codes })
    }

    /// `None` for the default one.
    async fn own_domain(
        &self,
        caller: &Caller,
        host: Option<&str>,
    ) -> Result<Option<BrandedDomain>> {
        let workspace = caller.scope(Role::Admin, None, ACTION)?;
        let domain = self.links.policy.domain_named(host)?;
        let Some(host) = domain.host() else {
            caller.require_root("reading the codes that were not found on the default domain")?;
            return Ok(None);
        };
        match self.store.domain(host).await? {
            Some(held) if workspace.is_none_or(|own| own == held.workspace) => Ok(Some(held)),
            _ => Err(ServiceError::domain_not_found(host)),
        }
    }
}

fn lookup_of(code: &Code) -> Option<Lookup> {
    let segments: Vec<_> =
        code.as_str().split('/').map(|segment| path_segment(segment).to_string()).collect();
    Lookup::from_path(&format!("/{}", segments.join("/")))
}

/// The links that a visit would try: in another letter case too, and those that forward the rest of a path.
fn candidates_of<'a>(
    lookup: &'a Option<Lookup>,
    site: Option<&'a BrandedDomain>,
) -> impl Iterator<Item = Candidate<'a>> {
    lookup.iter().flat_map(move |lookup| lookup.candidates_on(site))
}
