//! Reading links.

use jiff::Timestamp;
use linnet_domain::{BaseUrl, DomainState, Health, Link, PasswordHash, Role, Status, Target};
use linnet_store::{Screening, Store, StoreError};
use tracing::instrument;

use crate::{Caller, LinkName, Links, Result, ServiceError, boxed};

#[derive(Debug)]
pub struct LinkDetails {
    pub link: Link,
    pub short_url: String,
    pub status: Status,
    /// All time.
    pub clicks: u64,
    /// Of its click limit, if it has one.
    pub clicks_left: Option<u64>,
    /// `None` unless it is checked.
    pub health: Option<Health>,
}

impl Links {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn details(&self, caller: &Caller, name: &LinkName) -> Result<LinkDetails> {
        let mut details = self.describe(self.reachable(caller, name).await?).await?;
        self.settle_old_hosts(std::slice::from_mut(&mut details)).await?;
        Ok(details)
    }

    /// As [`Self::details`], but a live anonymous link is open to everyone.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn public_details(&self, caller: &Caller, name: &LinkName) -> Result<LinkDetails> {
        let details = self
            .describe(self.named_link(name).await?.ok_or_else(ServiceError::link_not_found)?)
            .await?;
        let is_open = details.link.workspace.is_none()
            && details.status == Status::Active
            && !details.link.is_protected();
        if is_open || caller.reaches(&details.link) {
            return Ok(details);
        }
        caller.require_credential().and(Err(ServiceError::link_not_found()))
    }

    /// For moving the link to another Linnet. Whoever has it can guess at the password without limit.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn password_hash(
        &self,
        caller: &Caller,
        name: &LinkName,
    ) -> Result<Option<PasswordHash>> {
        let link = self.reachable(caller, name).await?;
        caller.require_role(Role::Admin, "reading a password's hash")?;
        Ok(link.access.password)
    }

    pub(crate) async fn describe(&self, link: Link) -> Result<LinkDetails> {
        Ok(LinkDetails::read(link, &self.store, &self.policy.base_url, self.clock.now()).await?)
    }

    pub(crate) fn with_status(
        &self,
        link: Link,
        screening: &Screening,
        counted: u64,
    ) -> LinkDetails {
        LinkDetails::new(link, screening, counted, &self.policy.base_url, self.clock.now())
    }

    pub(crate) async fn screen_links<'a>(
        &self,
        links: impl IntoIterator<Item = &'a Link>,
    ) -> Result<Screening> {
        Ok(self.store.screen_links(&links.into_iter().collect::<Vec<_>>()).await?)
    }

    pub(crate) fn status(&self, link: &Link, screening: &Screening) -> Status {
        status(link, screening, self.clock.now())
    }
}

impl LinkDetails {
    /// With what is wrong with it.
    pub fn broken_target(&self) -> Option<(&Target, &str)> {
        let health = self
            .health
            .as_ref()
            .filter(|health| health.status == linnet_domain::HealthStatus::Broken)?;
        self.link.routing.targets().nth(health.place).zip(health.detail.as_deref())
    }
    pub(crate) async fn read(
        link: Link,
        store: &Store,
        base_url: &BaseUrl,
        now: Timestamp,
    ) -> Result<Self, StoreError> {
        let screening = store.screen_links(&[&link]).await?;
        let counted = store.total_clicks(&link.id).await?;
        Ok(Self::new(link, &screening, counted, base_url, now))
    }

    fn new(
        link: Link,
        screening: &Screening,
        counted: u64,
        base_url: &BaseUrl,
        now: Timestamp,
    ) -> Self {
        let is_checked =
            link.workspace.as_ref().is_some_and(|own| screening.checking.contains(own))
                && link.targets_to_check(now).next().is_some();
        Self {
            health: link.noted_health().filter(|_| is_checked).cloned(),
            status: status(&link, screening, now),
            short_url: base_url.short_url(&link.key),
            clicks: counted + link.origin.imported_clicks.unwrap_or(0),
            clicks_left: clicks_left(&link, screening),
            link,
        }
    }
}

pub(crate) fn status(link: &Link, screening: &Screening, now: Timestamp) -> Status {
    let domain = link.key.domain.host().and_then(|host| screening.domains.get(host));
    if link.state.blocked || link.target_hosts().any(|host| screening.denial(&host).is_some()) {
        Status::Blocked
    } else if domain.is_some_and(|domain| domain.state == DomainState::Retired) {
        Status::Retired
    } else {
        match link.status(now) {
            Status::Active if clicks_left(link, screening) == Some(0) => Status::UsedUp,
            status => status,
        }
    }
}

fn clicks_left(link: &Link, screening: &Screening) -> Option<u64> {
    screening
        .clicks_left
        .get(&link.id)
        .copied()
        .or(link.access.click_limit.map(|limit| limit.left(0)))
}
