//! Checks the links that are due, the most clicked first. The index knows which those are, so a run can stop anywhere.

use std::collections::{BTreeMap, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use jiff::civil::Date;
use linnet_clicks::{Precision, Uniques};
use linnet_domain::{
    Checkup, Deadline, Finding, Host, Link, Status, Subject, Summary, Target, Workspace,
};
use linnet_index::{Filter, IndexError, LinkQuery, Listed, Owner, Sort, SortKey};
use linnet_store::StoreError;
use rand::seq::SliceRandom;
use tracing::instrument;

use super::checker::Findings;
use crate::links::inspect::status;
use crate::{Checker, Result, boxed};

const LINKS_A_BATCH: usize = 200;
const WORKSPACES_AT_ONCE: usize = 4;
const HOSTS_AT_ONCE: usize = 32;
const TIME_FOR_A_TARGET: SignedDuration = SignedDuration::from_secs(20);

/// A host's targets, by their addresses.
type Wanted<'a> = BTreeMap<&'a str, WantedTarget<'a>>;

struct WantedTarget<'a> {
    target: &'a Target,
    /// The first that has it.
    link: &'a Link,
    is_busy: bool,
}

impl Checker {
    /// It may go on for half a minute past the deadline.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn check_due(&self, deadline: &Deadline) -> Result<()> {
        let mut workspaces = self.store.checking_workspaces().await?;
        workspaces.shuffle(&mut rand::rng());
        let sweeps: Vec<_> =
            workspaces.iter().map(|workspace| self.sweep(workspace, deadline)).collect();
        // One that fails does not stop the others.
        let outcomes: Vec<_> =
            stream::iter(sweeps).buffer_unordered(WORKSPACES_AT_ONCE).collect().await;
        outcomes.into_iter().collect()
    }

    async fn sweep(&self, workspace: &Workspace, deadline: &Deadline) -> Result<()> {
        let mut resting = Vec::new();
        let mut next = Some(None);
        while let Some(after) = next.filter(|_| !deadline.has_passed()) {
            let filter = Filter::all([
                Filter::due_for_check(self.clock.now()),
                !Filter::any(resting.iter().map(Filter::host)),
            ]);
            let query = LinkQuery::new(Owner::Workspace(workspace.clone()), filter, LINKS_A_BATCH);
            let listing = match self
                .index
                .list(&LinkQuery { sort: Sort::descending(SortKey::Clicks), after, ..query })
                .await
            {
                Err(IndexError::Building) => break,
                listing => listing?,
            };
            resting.extend(self.check_batch(workspace, listing.links, deadline).await?);
            next = listing.next.map(Some);
        }
        Ok(())
    }

    /// Returns the hosts that want to be left alone. Their links stay due.
    async fn check_batch(
        &self,
        workspace: &Workspace,
        batch: Vec<Listed>,
        deadline: &Deadline,
    ) -> Result<Vec<Host>> {
        let now = self.clock.now();
        let screening = self
            .store
            .screen_links(&batch.iter().map(|each| &each.link).collect::<Vec<_>>())
            .await?;
        let mut admitted = Vec::new();
        for Listed { link, clicks, .. } in batch {
            let mut checkup = link.state.checkup.as_deref().cloned().unwrap_or_default();
            checkup.is_busy = clicks.people >= Checkup::BUSY_CLICKS;
            checkup.is_shared =
                checkup.is_shared || link.is_public() || self.has_two_visitors(&link).await?;
            let has_targets = link.targets_to_check(now).next().is_some();
            if checkup.is_shared
                && has_targets
                && !matches!(status(&link, &screening, now), Status::Blocked | Status::Retired)
            {
                admitted.push((link, checkup));
            } else {
                let _ = self.note(link, checkup, None).await?;
            }
        }

        let mut by_host = HashMap::<_, Wanted<'_>>::new();
        for (link, checkup) in &admitted {
            for (_, target) in link.targets_to_check(now) {
                let wanted = by_host.entry(target.host()).or_default();
                let first = WantedTarget { target, link, is_busy: false };
                wanted.entry(target.without_fragment()).or_insert(first).is_busy |= checkup.is_busy;
            }
        }
        let visits: Vec<_> =
            by_host.into_values().map(|wanted| self.visit(workspace, wanted, deadline)).collect();
        let visits: Vec<_> =
            stream::iter(visits).buffer_unordered(HOSTS_AT_ONCE).try_collect().await?;
        let (findings, resting): (Vec<_>, Vec<_>) = visits.into_iter().unzip();
        let findings: Findings = findings.into_iter().flatten().collect();

        for (link, checkup) in admitted {
            if link
                .targets_to_check(now)
                .all(|(_, target)| findings.contains_key(target.without_fragment()))
            {
                // If an edit came first, the link is still due.
                let _ = self.note(link, checkup, Some(&findings)).await?;
            }
        }
        Ok(resting.into_iter().flatten().collect())
    }

    /// What is known of one host's targets, as far as there was time, and the host if it is resting.
    async fn visit(
        &self,
        workspace: &Workspace,
        wanted: Wanted<'_>,
        deadline: &Deadline,
    ) -> Result<(Findings, Option<Host>)> {
        let mut findings = Findings::new();
        for (address, WantedTarget { target, link, is_busy }) in wanted {
            let finding = match self.store.finding(workspace, target).await? {
                Some(fresh) if self.clock.now() < fresh.due_at(is_busy) => fresh,
                _ if deadline.has_passed() || !self.store.checks_targets(workspace).await? => break,
                // Minutes may have passed, and it may have a password by now.
                _ if self.store.link(&link.key).await?.as_ref() != Some(link) => continue,
                earlier => {
                    let Some(sign) = self.probe(target, TIME_FOR_A_TARGET).await? else {
                        return Ok((findings, target.host()));
                    };
                    let finding = Finding::after(earlier.as_ref(), sign, self.clock.now());
                    self.store.save_finding(workspace, target, &finding).await?;
                    finding
                }
            };
            findings.insert(address.to_owned(), finding);
        }
        Ok((findings, None))
    }

    /// A summary that cannot be read counts for nobody.
    async fn has_two_visitors(&self, link: &Link) -> Result<bool> {
        let mut visitors = Uniques::new(Precision::Fine);
        let all_days = Date::constant(1970, 1, 1)..=Date::constant(9000, 1, 1);
        let add =
            |_, summary: Summary| visitors.merge(&summary.visitors).map_err(StoreError::malformed);
        match self.store.each_daily_summary(&Subject::Link(link.id.clone()), &all_days, add).await {
            Ok(()) | Err(StoreError::Malformed(_)) => Ok(visitors.count() >= 2),
            Err(error) => Err(error.into()),
        }
    }
}
