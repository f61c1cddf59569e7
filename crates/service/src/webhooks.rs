pub mod deliverer;
mod message;

use std::collections::BTreeSet;

use futures_util::future::try_join;
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{
    Action, Attempt, AuditEntry, Clock, EventContent, EventType, Page, Pause, Role, Webhook,
    WebhookId,
};
use linnet_store::{Backlog, Store, Write};
use linnet_wire::{WebhookEditRequest, WebhookRequest};
use serde_json::json;
use tracing::instrument;

use crate::{
    Caller, Deliverer, ErrorKind, RateLimits, Result, ServiceError, boxed, parse_cursor, pauses,
};

const ACTION: &str = "managing webhooks";
/// A link's change and an event for each webhook go in one commit.
const MAX_WEBHOOKS: usize = 10;
const LOG_PAGE: usize = 50;
const MAX_WAITING_COUNTED: usize = 50;
const STATUSES_AT_ONCE: usize = 10;

/// A webhook, and how its deliveries are going.
pub struct WebhookStatus {
    pub webhook: Webhook,
    /// Why the latest attempt failed, if it did.
    pub failure: Option<String>,
    pub backlog: Backlog,
}

/// Admins make, change and test a workspace's webhooks.
pub struct Webhooks {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) rate_limits: RateLimits,
    pub(crate) deliverer: Deliverer,
}

impl Webhooks {
    pub fn deliverer(&self) -> &Deliverer {
        &self.deliverer
    }

    #[instrument(name = "create_webhook", skip_all)]
    #[boxed]
    pub async fn create(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        new: &WebhookRequest,
    ) -> Result<Webhook> {
        let workspace = caller.administered(workspace, ACTION)?;
        let events = parse_events(&new.events)?;
        self.rate_limits.admit_write(caller).await?;
        let url = self.deliverer.sender.admit(&new.url).await?;
        let maker = caller.actor().ok_or_else(|| ServiceError::key_needed(ACTION))?;
        let webhook =
            Webhook::new(workspace, url, events, maker, self.clock.now(), &mut rand::rng());
        self.store.note_workspace(&webhook.workspace).await?;
        for pause in pauses() {
            if self.list(caller, Some(webhook.workspace.as_str())).await?.len() >= MAX_WEBHOOKS {
                return Err(ErrorKind::WorkspaceFull
                    .because(format!("a workspace may have at most {MAX_WEBHOOKS} webhooks")));
            }
            if self
                .store
                .save_webhook(&webhook, &self.entry(caller, Action::WebhookCreated, &webhook))
                .await?
                == Write::Done
            {
                return Ok(webhook);
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    /// Oldest first. Root gets every workspace's, unless it names one.
    #[instrument(name = "list_webhooks", skip_all)]
    #[boxed]
    pub async fn list(&self, caller: &Caller, workspace: Option<&str>) -> Result<Vec<Webhook>> {
        let scope = caller.scope(Role::Admin, workspace, ACTION)?;
        let mut webhooks = self.store.webhooks().await?;
        webhooks.retain(|webhook| scope.as_ref().is_none_or(|own| *own == webhook.workspace));
        webhooks.sort_by_key(|webhook| webhook.created_at);
        Ok(webhooks)
    }

    #[instrument(name = "find_webhook", skip_all)]
    #[boxed]
    pub async fn find(&self, caller: &Caller, id: &str) -> Result<Webhook> {
        let scope = caller.scope(Role::Admin, None, ACTION)?;
        let not_found = || {
            ErrorKind::WebhookNotFound
                .because("no webhook has this id, or it is not your workspace's")
        };
        let webhook = self.store.webhook(&WebhookId::parse(id).ok_or_else(not_found)?).await?;
        webhook
            .filter(|webhook| scope.is_none_or(|own| own == webhook.workspace))
            .ok_or_else(not_found)
    }

    /// Of a webhook that the caller has been given.
    #[instrument(name = "webhook_status", skip_all)]
    #[boxed]
    pub async fn status(&self, webhook: Webhook) -> Result<WebhookStatus> {
        let (latest, backlog) = try_join(
            self.store.attempts(&webhook.id, None, 1),
            self.store.backlog(&webhook.id, MAX_WAITING_COUNTED),
        )
        .await?;
        let failure = latest.items.into_iter().next().and_then(|attempt| attempt.error);
        Ok(WebhookStatus { webhook, failure, backlog })
    }

    /// Of those that [`Self::list`] gives.
    #[instrument(name = "webhook_statuses", skip_all)]
    #[boxed]
    pub async fn statuses(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Vec<WebhookStatus>> {
        let webhooks = stream::iter(self.list(caller, workspace).await?);
        webhooks.map(|webhook| self.status(webhook)).buffered(STATUSES_AT_ONCE).try_collect().await
    }

    /// Events that are waiting go to the new address too.
    #[instrument(name = "change_webhook", skip_all)]
    #[boxed]
    pub async fn change(
        &self,
        caller: &Caller,
        id: &str,
        edit: &WebhookEditRequest,
    ) -> Result<Webhook> {
        self.find(caller, id).await?;
        let events = edit.events.as_deref().map(parse_events).transpose()?;
        self.rate_limits.admit_write(caller).await?;
        let url = match &edit.url {
            Some(text) => Some(self.deliverer.sender.admit(text).await?),
            None => None,
        };
        for pause in pauses() {
            let before = self.find(caller, id).await?;
            let is_moved = url.as_ref().is_some_and(|url| *url != before.url);
            let after = Webhook {
                url: url.clone().unwrap_or_else(|| before.url.clone()),
                pointed_by: if is_moved { caller.actor() } else { before.pointed_by.clone() },
                events: events.clone().unwrap_or_else(|| before.events.clone()),
                pause: edit.paused.map_or(before.pause, |paused| {
                    paused.then_some(before.pause.unwrap_or(Pause::Requested))
                }),
                ..before.clone()
            };
            let action = match (before.pause, after.pause) {
                _ if (&before.url, &before.events) != (&after.url, &after.events) => {
                    Action::WebhookChanged
                }
                (None, Some(_)) => Action::WebhookPaused,
                (Some(_), None) => Action::WebhookResumed,
                _ => return Ok(after),
            };
            let mut entry = self.entry(caller, action, &after);
            if is_moved {
                let old = before.url.domain().map(|host| format!(", from one at {host}"));
                let note = format!("; its address was changed{}", old.unwrap_or_default());
                entry.detail.get_or_insert_default().push_str(&note);
            }
            if self.store.save_webhook(&after, &entry).await? == Write::Done {
                return Ok(after);
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    #[instrument(name = "delete_webhook", skip_all)]
    #[boxed]
    pub async fn delete(&self, caller: &Caller, id: &str) -> Result<()> {
        for pause in pauses() {
            let webhook = self.find(caller, id).await?;
            if self
                .store
                .delete_webhook(&webhook, &self.entry(caller, Action::WebhookDeleted, &webhook))
                .await?
                == Write::Done
            {
                return Ok(());
            }
            tokio::time::sleep(pause).await;
        }
        Err(ServiceError::contended())
    }

    /// Newest first.
    #[instrument(name = "webhook_attempts", skip_all)]
    #[boxed]
    pub async fn attempts(
        &self,
        caller: &Caller,
        id: &str,
        cursor: Option<&str>,
    ) -> Result<Page<Attempt>> {
        let webhook = self.find(caller, id).await?;
        Ok(self.store.attempts(&webhook.id, parse_cursor(cursor)?.as_ref(), LOG_PAGE).await?)
    }

    /// Sends a message now, paused or not, and does not try again.
    #[instrument(name = "test_webhook", skip_all)]
    #[boxed]
    pub async fn test(&self, caller: &Caller, id: &str) -> Result<Attempt> {
        let webhook = self.find(caller, id).await?;
        self.rate_limits.admit_write(caller).await?;
        let content = EventContent::Data(json!({"webhook": id}).to_string());
        let delivery = self.store.new_delivery(EventType::Test, self.clock.now(), content);
        let message =
            self.deliverer.message(&webhook.workspace, &delivery).await?.unwrap_or_default();
        let attempt = self.deliverer.attempt(&webhook, &delivery, message).await;
        self.store.log_attempt(&webhook.id, &attempt).await?;
        Ok(attempt)
    }

    /// Of the address it has only the host's name, since the rest may be a secret.
    fn entry(&self, caller: &Caller, action: Action, webhook: &Webhook) -> AuditEntry {
        let events =
            webhook.events.iter().map(|event| event.into_str()).collect::<Vec<_>>().join(", ");
        let host = webhook.url.domain().map(|host| format!(" to {host}")).unwrap_or_default();
        let paused = if webhook.pause.is_some() { " (paused)" } else { "" };
        let entry = caller.did(action, &webhook.id, Some(&webhook.workspace), self.clock.now());
        entry.with_detail(format_args!("{events}{host}{paused}"))
    }
}

fn parse_events(names: &[String]) -> Result<BTreeSet<EventType>> {
    let offered =
        |name: &String| name.parse().ok().filter(|event| EventType::OFFERED.contains(event));
    let events: Option<BTreeSet<_>> = names.iter().map(offered).collect();
    events.filter(|events| !events.is_empty()).ok_or_else(|| {
        ErrorKind::InvalidField.on(
            "events",
            "must be one or more of link.created, link.updated, link.erased, link.clicked, link.broken and link.recovered",
        )
    })
}
