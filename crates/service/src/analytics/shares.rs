//! Addresses that open one report with no key.

use futures_util::future::try_join_all;
use jiff::SignedDuration;
use linnet_archive::Archive;
use linnet_clicks::RangeRequest;
use linnet_domain::{
    Action, Email, Link, LinkId, LinkKey, Page, Role, Secret, SecretKind, Share, ShareId, Title,
    parse_time,
};
use linnet_wire::ShareRequest;
use tracing::instrument;

use super::reports::Owner;
use crate::{
    Analytics, Caller, ErrorKind, LinkName, ReportRequest, Reports, Result, ServiceError, boxed,
    parse_cursor,
};

/// The token is in the query, which no log has.
pub const SHARE_PATH: &str = "/app/shared";
const USUAL_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
const PAGE: usize = 100;
const TOP_LINKS: usize = 25;
/// Beside its filters, a share can fix its days.
const DATES: [&str; 4] = ["from", "to", "period", "tz"];

/// All that a share's reader may see of links is their names.
pub struct SharedReport {
    pub reports: Reports,
    /// Of the link that it is about.
    pub name: Option<LinkLabel>,
    /// One for each top link.
    pub top_names: Vec<LinkLabel>,
}

/// It has neither part for a link that opens only so many times, since its address would open it.
#[derive(Default)]
pub struct LinkLabel {
    pub key: Option<LinkKey>,
    pub title: Option<Title>,
}

impl Analytics {
    /// With its address, which is not stored.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn share(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        asked: ShareRequest,
    ) -> Result<(Share, String)> {
        let named = caller.scope(Role::Write, workspace, "sharing a report")?.unwrap_or_default();
        let ShareRequest { code, domain, filters, expires_at } = asked;
        let mut filters = filters.unwrap_or_default().into_pairs();
        let link = match code {
            Some(code) => Some(self.links.reachable(caller, &LinkName { code, domain }).await?),
            None => {
                filters.extend(domain.map(|domain| ("domain".to_owned(), domain)));
                None
            }
        };
        let owner = link.as_ref().map_or(Owner::Workspace(&named), Owner::Link);
        let Some(workspace) = owner.workspace().cloned() else {
            return Err(ErrorKind::InvalidField
                .on("code", "is of a link in no workspace, which cannot be shared"));
        };
        let request = request_of(&filters);
        self.filters(owner, &request.filters)?;
        self.date_range(Some(&workspace), &request.range).await?;

        let now = self.clock.now();
        let expires_at =
            expires_at.map_or(Ok(now + USUAL_LIFE), |text| parse_time("expires_at", &text))?;
        if expires_at <= now {
            return Err(ErrorKind::InvalidTime.on("expires_at", "must be in the future"));
        }
        self.links.rate_limits.admit_write(caller).await?;
        let token = Secret::random(&mut rand::rng(), SecretKind::Share);
        let id = ShareId::from_stored(self.store.sortable_id(now));
        let entry = caller.did(Action::ShareCreated, &id, Some(&workspace), now);
        let link = link.map(|link| (link.key, link.id));
        let created_by = entry.actor.clone();
        let share = Share {
            id,
            token: token.hash(),
            workspace,
            link,
            filters,
            created_at: now,
            created_by,
            expires_at,
        };
        self.store.save_share(&share, &entry).await?;
        Ok((share, format!("{}{SHARE_PATH}?report={}", self.links.policy.base_url, token.reveal())))
    }

    /// Those that still open, newest first.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn shares(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<Share>> {
        let workspace =
            caller.scope(Role::Read, workspace, "listing shared reports")?.unwrap_or_default();
        let mut page = self.store.shares(&workspace, parse_cursor(cursor)?.as_ref(), PAGE).await?;
        let mut live =
            try_join_all(page.items.iter().map(|share| self.is_live(share))).await?.into_iter();
        page.items.retain(|_| live.next() == Some(true));
        Ok(page)
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn revoke_share(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        id: &str,
    ) -> Result<()> {
        let workspace =
            caller.scope(Role::Write, workspace, "ending a shared report")?.unwrap_or_default();
        let is_an_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let found = if is_an_id {
            self.store.share(&workspace, &ShareId::from_stored(id)).await?
        } else {
            None
        };
        let share = found.ok_or_else(|| {
            ErrorKind::ShareNotFound.because("no shared report of this workspace has this id")
        })?;
        let entry = caller.did(Action::ShareRevoked, &share.id, Some(&workspace), self.clock.now());
        Ok(self.store.delete_share(&share, &entry).await?)
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn share_behind(&self, token: &Secret) -> Result<Share> {
        match self.store.share_behind(token.hash()).await? {
            Some(share) if self.is_live(&share).await? => Ok(share),
            _ => Err(ended()),
        }
    }

    /// The reader's own days count only if the share has none.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn shared_report(
        &self,
        archive: &Archive,
        share: &Share,
        days: RangeRequest,
    ) -> Result<SharedReport> {
        let mut asked = request_of(&share.filters);
        if !asked.range.has_dates() {
            asked = ReportRequest {
                range: RangeRequest { tz: asked.range.tz, ..days },
                compares: true,
                ..asked
            };
        }
        let link = match &share.link {
            Some((key, id)) => Some(self.shared_link(share, key, id).await?.ok_or_else(ended)?),
            None => None,
        };
        let owner = link.as_ref().map_or(Owner::Workspace(&share.workspace), Owner::Link);
        let reports = self.reports(archive, owner, TOP_LINKS, &asked).await?;
        let top_links =
            reports.top_links.iter().map(|top| self.shared_link(share, &top.link, &top.id));
        let top_names = try_join_all(top_links)
            .await?
            .into_iter()
            .map(|link| link.map(label).unwrap_or_default());
        Ok(SharedReport { top_names: top_names.collect(), name: link.map(label), reports })
    }

    async fn shared_link(&self, share: &Share, key: &LinkKey, id: &LinkId) -> Result<Option<Link>> {
        let link = self.store.link(key).await?;
        Ok(link.filter(|link| link.id == *id && link.workspace.as_ref() == Some(&share.workspace)))
    }

    /// Whoever loses their access must not keep it through a share that they made.
    async fn is_live(
        &self,
        Share { workspace, created_by, expires_at, .. }: &Share,
    ) -> Result<bool> {
        let now = self.clock.now();
        if *expires_at <= now {
            return Ok(false);
        } else if let Some(id) = created_by.key() {
            return Ok(self.store.api_key(&id).await?.is_some_and(|key| key.is_live(now)));
        }
        let Ok(email) = created_by.as_str().parse::<Email>() else { return Ok(true) };
        let Some(member) = self.store.member(workspace, &email).await? else { return Ok(false) };
        let person = match &member.person {
            Some(id) => self.store.person(id).await?,
            None => None,
        };
        Ok(member.role(person.as_ref(), &self.store.grants(Some(workspace)).await?).is_some())
    }
}

impl ReportRequest {
    /// From a share's parameters.
    pub fn of_share(share: &Share) -> Self {
        request_of(&share.filters)
    }
}

fn request_of(parameters: &[(String, String)]) -> ReportRequest {
    let (dates, filters): (Vec<_>, Vec<_>) =
        parameters.iter().cloned().partition(|(name, _)| DATES.contains(&name.as_str()));
    let [from, to, period, tz] =
        DATES.map(|name| dates.iter().find(|pair| pair.0 == name).map(|pair| pair.1.clone()));
    ReportRequest {
        range: RangeRequest { from, to, period, tz },
        filters,
        ..ReportRequest::default()
    }
}

fn label(link: Link) -> LinkLabel {
    if link.access.click_limit.is_some() {
        return LinkLabel::default();
    }
    // A title often says what is behind a password.
    let is_open = !link.is_protected();
    LinkLabel { key: Some(link.key), title: link.labels.title.filter(|_| is_open) }
}

fn ended() -> ServiceError {
    ErrorKind::ShareNotFound.because("this report is no longer shared, or its address is not whole")
}
