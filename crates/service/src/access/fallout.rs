//! What stops when someone loses a role: the keys that could do more than they now may, and the webhooks
//! that could send them the workspace's events.

use std::collections::{BTreeSet, HashSet};

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{
    Action, Actor, ApiKey, Member, Pause, Person, Role, Webhook, Workspace, descendants,
};

use crate::{Access, Caller, Result, ServiceError, pauses};

const ENTRIES_A_READ: usize = 1_000;

/// What a change of roles does about its fallout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cascade {
    pub is_on: bool,
    /// Nothing is changed, not even the role.
    pub dry_run: bool,
}

#[derive(Debug, Default)]
pub struct Fallout {
    pub keys: Vec<ApiKey>,
    pub webhooks: Vec<Webhook>,
}

/// A person or a key, and the role that is left to them.
pub(super) type Loss = (Actor, Option<Role>);

impl Cascade {
    pub const DRY_RUN: Self = Self { is_on: true, dry_run: true };

    /// From a request's parameters. It is on unless it is turned off.
    pub fn asked(cascade: Option<bool>, dry_run: Option<bool>) -> Self {
        Self { is_on: cascade.unwrap_or(true), dry_run: dry_run.unwrap_or(false) }
    }
}

impl Fallout {
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.webhooks.is_empty()
    }
}

impl Access {
    /// Makes a `change`, by which these losses come about. The fallout stops first, so that a repeat
    /// finishes a call that was cut off. It stops again afterwards, in case more was made meanwhile.
    pub(super) async fn with_fallout(
        &self,
        caller: &Caller,
        workspace: &Workspace,
        losses: &[Loss],
        cascade: Cascade,
        change: impl Future<Output = Result<()>>,
    ) -> Result<Fallout> {
        let losses = if cascade.is_on { losses } else { &[] };
        let fallout = self.fallout(workspace, losses).await?;
        if !cascade.dry_run {
            self.stop(caller, &fallout).await?;
            change.await?;
            self.stop_fallout(caller, workspace, losses).await?;
        }
        Ok(fallout)
    }

    pub(super) async fn stop_fallout(
        &self,
        caller: &Caller,
        workspace: &Workspace,
        losses: &[Loss],
    ) -> Result<()> {
        for _ in pauses() {
            let fallout = self.fallout(workspace, losses).await?;
            if fallout.is_empty() {
                return Ok(());
            }
            self.stop(caller, &fallout).await?;
        }
        Err(ServiceError::contended())
    }

    /// One for each address that the member has acted under, apart from any that is another member's now.
    pub(super) async fn losses_of(
        &self,
        member: &Member,
        person: Option<&Person>,
        left: Option<Role>,
    ) -> Result<Vec<Loss>> {
        let mut losses = vec![(Actor::from(&member.email), left)];
        for email in
            person.iter().flat_map(|person| person.emails()).filter(|&email| *email != member.email)
        {
            if self.store.member(&member.workspace, email).await?.is_none() {
                losses.push((Actor::from(email), left));
            }
        }
        Ok(losses)
    }

    pub(super) async fn fallout(&self, workspace: &Workspace, losses: &[Loss]) -> Result<Fallout> {
        if losses.is_empty() {
            return Ok(Fallout::default());
        }
        let keys = self.store.all_api_keys(workspace).await?;
        let makers: HashSet<_> = keys.iter().map(|key| &key.created_by).collect();
        let mut fallout = Fallout::default();
        let mut former_admins = BTreeSet::new();
        for (actor, left) in losses.iter().filter(|(_, left)| *left < Some(Role::Admin)) {
            former_admins.insert(actor.clone());
            let all = if makers.contains(actor) { keys.iter().collect() } else { Vec::new() };
            for key in
                descendants(all, actor.as_str(), |key| [key.id.as_str(), key.created_by.as_str()])
            {
                former_admins.insert(Actor::from(&key.id));
                if key.is_live(self.clock.now()) && Some(key.role) > *left {
                    fallout.keys.push(key.clone());
                }
            }
        }
        for webhook in self.store.webhooks().await? {
            if webhook.workspace == *workspace
                && webhook.pause != Some(Pause::MakerLeft)
                && self.is_work_of(&webhook, &former_admins).await?
            {
                fallout.webhooks.push(webhook);
            }
        }
        Ok(fallout)
    }

    /// Whether one of them made it or set its address. For a webhook of 0.2.0, the audit trail tells only
    /// who changed it.
    async fn is_work_of(&self, webhook: &Webhook, actors: &BTreeSet<Actor>) -> Result<bool> {
        if webhook
            .pointed_by
            .iter()
            .chain([&webhook.created_by])
            .any(|actor| actors.contains(actor))
        {
            return Ok(true);
        } else if webhook.pointed_by.is_some() || webhook.revision == 1 {
            return Ok(false);
        }
        let mut after = None;
        loop {
            let page = self
                .store
                .audit_trail(Some(&webhook.workspace), after.as_ref(), ENTRIES_A_READ)
                .await?;
            for entry in page.items.iter().filter(|entry| entry.subject == webhook.id.as_str()) {
                match entry.action {
                    Action::WebhookChanged if actors.contains(&entry.actor) => return Ok(true),
                    Action::WebhookCreated => return Ok(false),
                    _ => {}
                }
            }
            let Some(next) = page.next else { return Ok(false) };
            after = Some(next);
        }
    }

    /// A webhook that has changed since it was read is left for the next look.
    async fn stop(&self, caller: &Caller, Fallout { keys, webhooks }: &Fallout) -> Result<()> {
        let revocations: Vec<_> = keys.iter().map(|key| self.revoke(caller, key.clone())).collect();
        stream::iter(revocations)
            .buffer_unordered(self.store.writes_at_once())
            .try_collect::<()>()
            .await?;
        for webhook in webhooks {
            let paused = Webhook { pause: Some(Pause::MakerLeft), ..webhook.clone() };
            let workspace = Some(&paused.workspace);
            let entry = caller.did(Action::WebhookPaused, &paused.id, workspace, self.clock.now());
            let entry = entry.with_detail(Pause::MakerLeft.explanation());
            self.store.save_webhook(&paused, &entry).await.map(drop)?;
        }
        Ok(())
    }
}
