//! A workspace can have its expired links erased long before the deployment deletes them, since their targets
//! often name a person. As there, an alias is left alone: it may be printed, and can be revived.

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{Action, Clock, Deadline, EventType, Link, Retention, Role, Status, Workspace};
use linnet_index::{Filter, Flag, Index, IndexError, LinkQuery, Owner};
use linnet_store::{LinkEvent, Notices, Store, Write};
use tracing::instrument;

use crate::links::inspect::status;
use crate::{Caller, ErrorKind, Links, Result, boxed};

const LINKS_A_BATCH: usize = 500;

/// Erases the links whose time is up. The index knows which those are, so a run can stop anywhere.
#[derive(Clone)]
pub struct ExpiredLinks {
    pub store: Store,
    pub index: Index,
    pub clock: Clock,
}

impl Links {
    /// With no name, of the caller's own workspace. `None` if it leaves that to the deployment.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn expired_retention(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Option<Retention>> {
        let workspace = caller.scope(Role::Read, workspace, "reading a workspace")?;
        Ok(self.store.expired_retention(&workspace.unwrap_or_default()).await?)
    }

    pub fn parse_expired_retention(&self, days: i64) -> Result<Retention> {
        let longest = self.policy.settings.expired_retention.days();
        let reason = format!("must be a number of days from 1 to {longest}");
        let retention = Retention::of_days(days).filter(|_| days <= longest);
        retention.ok_or_else(|| ErrorKind::InvalidField.on("keep_expired_days", reason))
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn set_expired_retention(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        retention: Option<Retention>,
    ) -> Result<()> {
        let workspace =
            caller.administered(workspace, "setting how long expired links are kept")?;
        let days = retention.unwrap_or(self.policy.settings.expired_retention);
        self.rate_limits.admit_write(caller).await?;
        if self.store.expired_retention(&workspace).await? == retention {
            return Ok(());
        }
        self.store.note_workspace(&workspace).await?;
        let entry = caller
            .did(Action::WorkspaceChanged, &workspace, Some(&workspace), self.clock.now())
            .with_detail(format_args!("days that expired links are kept: {days}"));
        Ok(self.store.set_expired_retention(&workspace, retention, &entry).await?)
    }
}

impl ExpiredLinks {
    /// A workspace that fails does not stop the others.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn erase_due(&self, deadline: &Deadline) -> Result<()> {
        let mut outcome = Ok(());
        for (workspace, retention) in self.store.expired_retentions().await? {
            outcome = outcome.and(self.sweep(&workspace, retention, deadline).await);
        }
        outcome
    }

    async fn sweep(
        &self,
        workspace: &Workspace,
        retention: Retention,
        deadline: &Deadline,
    ) -> Result<()> {
        let due = Filter::all([
            Filter::flag(Flag::Reclaimable),
            Filter::expires_before(retention.cutoff(self.clock.now())),
            !Filter::flag(Flag::Erased),
            !Filter::flag(Flag::Blocked),
        ]);
        let query = LinkQuery::new(Owner::Workspace(workspace.clone()), due.clone(), LINKS_A_BATCH);
        let mut next = Some(None);
        while let Some(after) = next.filter(|_| !deadline.has_passed()) {
            let listing = match self.index.list(&LinkQuery { after, ..query.clone() }).await {
                Err(IndexError::Building) => break,
                listing => listing?,
            };
            // The index may be a moment behind an edit.
            let links = listing.links.iter().map(|listed| &listed.link);
            let links = links.filter(|link| due.admits(link, Default::default()));
            self.erase(workspace, links.collect()).await?;
            next = listing.next.map(Some);
        }
        Ok(())
    }

    async fn erase(&self, workspace: &Workspace, mut links: Vec<&Link>) -> Result<()> {
        let now = self.clock.now();
        // A link to a denied site is evidence, as a blocked one is.
        let screening = self.store.screen_links(&links).await?;
        links.retain(|link| status(link, &screening, now) != Status::Blocked);
        if links.is_empty() {
            return Ok(());
        }
        // Nothing would come back for the copies of a link that is erased, so they go first too.
        self.store.erase_copies(&links).await?;
        let webhooks = &self.store.subscribers(workspace, EventType::LinkErased, now).await?;
        let erase = async |link: &Link| {
            let event = LinkEvent {
                webhooks: webhooks.clone(),
                event: EventType::LinkErased,
                at: now,
                link: link.clone().without_content(),
            };
            self.store.erase_link(link, &Notices { event: Some(event), audit: Vec::new() }).await
        };
        let writes: Vec<_> = links.iter().map(|link| erase(link)).collect();
        let writes: Vec<_> = stream::iter(writes)
            .buffer_unordered(self.store.writes_at_once())
            .try_collect()
            .await?;
        self.store.erase_copies(&links).await?;

        let count = writes.into_iter().filter(|write| *write == Write::Done).count();
        let subject = format!("{count} expired {}", if count == 1 { "link" } else { "links" });
        let entry = Caller::system(workspace.clone()).did(
            Action::LinkErased,
            subject,
            Some(workspace),
            now,
        );
        Ok(self.store.add_to_audit_trail(&entry).await?)
    }
}
