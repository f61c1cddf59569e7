//! From what was found of a link's targets to the link's health, its title and its events.

use std::collections::HashMap;

use futures_util::future::try_join_all;
use jiff::SignedDuration;
use linnet_domain::{
    Actor, Checkup, Clock, EventType, Finding, HealthStatus, Link, LinkChange, Sign, Target,
    Workspace,
};
use linnet_index::Index;
use linnet_outbound::{Dns, Prober};
use linnet_settings::Settings;
use linnet_store::{LinkEvent, Notices, Store, Write};

use crate::{Result, ServiceError, pauses};

/// With the longest wait for one answer, it fits into one of API Gateway's requests.
const TIME_TO_CHECK_NOW: SignedDuration = SignedDuration::from_secs(15);

/// By [`Target::without_fragment`].
pub(super) type Findings = HashMap<String, Finding>;

#[derive(Clone)]
pub struct Checker {
    pub(super) store: Store,
    pub(super) index: Index,
    pub(super) clock: Clock,
    pub(super) prober: Prober,
}

impl Checker {
    pub fn new(store: Store, index: Index, clock: Clock, settings: &Settings) -> Self {
        let prober = Prober::new(settings.target_networks.clone(), Dns(settings.dns_server));
        Self { store, index, clock, prober }
    }

    pub(super) async fn check_now(&self, workspace: &Workspace, link: &Link) -> Result<()> {
        let targets = link.targets_to_check(self.clock.now());
        let targets: HashMap<_, _> =
            targets.map(|(_, target)| (target.without_fragment(), target)).collect();
        let probes: Vec<_> =
            targets.into_values().map(|target| self.find_now(workspace, target)).collect();
        let findings: Findings = try_join_all(probes).await?.into_iter().collect();
        for pause in pauses() {
            let current = self.store.link(&link.key).await?;
            // If its targets have changed meanwhile, it is due anyway.
            let is_same = |current: &Link| current.id == link.id && current.routing == link.routing;
            let Some(current) = current.filter(is_same) else { return Ok(()) };
            let checkup = current.state.checkup.as_deref().cloned().unwrap_or_default();
            if self.note(current, checkup, Some(&findings)).await? == Write::Done {
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    async fn find_now(&self, workspace: &Workspace, target: &Target) -> Result<(String, Finding)> {
        let sign = self.probe(target, TIME_TO_CHECK_NOW).await?.unwrap_or(Sign::Postponed);
        let earlier = self.store.finding(workspace, target).await?;
        let finding = Finding::after(earlier.as_ref(), sign, self.clock.now()).conclusive();
        self.store.save_finding(workspace, target, &finding).await?;
        Ok((target.without_fragment().to_owned(), finding))
    }

    /// With no `findings`, the link is passed over until it is next due.
    pub(super) async fn note(
        &self,
        mut link: Link,
        mut checkup: Checkup,
        findings: Option<&Findings>,
    ) -> Result<Write> {
        let now = self.clock.now();
        let found: Vec<_> = (link.targets_to_check(now))
            .filter_map(|(place, target)| Some((place, findings?.get(target.without_fragment())?)))
            .collect();
        let due = found.iter().map(|(_, finding)| finding.due_at(checkup.is_busy)).min();
        checkup.due_at = due.unwrap_or(now + Checkup::interval(checkup.is_busy));
        // Of several that are as bad, the first.
        let worst = found
            .iter()
            .rev()
            .map(|(place, finding)| finding.health(*place))
            .max_by_key(|health| health.status);
        checkup.health = worst.or(checkup.health);

        if let (None, Some((0, Finding { sign: Sign::Alive(title), .. }))) =
            (&link.labels.title, found.first())
        {
            let before = link.clone();
            link.labels.title = title.clone();
            if let Some(change) = LinkChange::between(&before, &link, now, Some(Actor::system())) {
                let notices = self.notices(Some(EventType::LinkUpdated), &link).await?;
                if self.store.update_link(&before, &link, &change, &notices).await? == Write::Lost {
                    return Ok(Write::Lost);
                }
                link.revision += 1;
            }
        }
        let event =
            match (checkup.health.as_ref().map(|health| health.status), checkup.is_announced) {
                (Some(HealthStatus::Broken), false) => Some(EventType::LinkBroken),
                (Some(HealthStatus::Ok), true) => Some(EventType::LinkRecovered),
                _ => None,
            };
        checkup.is_announced ^= event.is_some();
        link.state.checkup = Some(Box::new(checkup));
        Ok(self.store.save_checkup(&link, &self.notices(event, &link).await?).await?)
    }

    async fn notices(&self, event: Option<EventType>, link: &Link) -> Result<Notices> {
        let Some((event, workspace)) = event.zip(link.workspace.as_ref()) else {
            return Ok(Notices::default());
        };
        let at = self.clock.now();
        let webhooks = self.store.subscribers(workspace, event, at).await?;
        Ok(Notices {
            event: Some(LinkEvent { webhooks, event, at, link: link.clone() }),
            ..Notices::default()
        })
    }
}
