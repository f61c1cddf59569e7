//! Sends the events that wait. One leaves its queue only after its receiver has taken it, so a crash can
//! repeat an event, but never lose one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use futures_util::{StreamExt, stream};
use linnet_domain::{
    Action, Actor, Attempt, AuditEntry, BaseUrl, Clock, Deadline, Delivery, Pause, Webhook,
    WebhookId,
};
use linnet_outbound::Sender;
use linnet_store::{Holds, Lane, Queued, Store, StoreError, Write};
use rand::seq::SliceRandom;
use tracing::instrument;

use crate::boxed;

const READ_AT_ONCE: usize = 25;
/// After so many in a row a lane rests, so that a receiver that is down is not hit with a whole backlog.
const MAX_FAILURES_IN_A_ROW: usize = 3;
/// Each may hold two connections, and a function can have 1,024.
const LANES_AT_ONCE: usize = 400;
const GONE: u16 = 410;

#[derive(Clone)]
pub struct Deliverer {
    pub store: Store,
    pub clock: Clock,
    pub base_url: BaseUrl,
    pub sender: Sender,
    pub attempts: Arc<AttemptCounts>,
}

/// Since the start.
#[derive(Default)]
pub struct AttemptCounts {
    pub delivered: AtomicU64,
    pub failed: AtomicU64,
}

impl Deliverer {
    /// Works on all lanes side by side, so that no receiver waits for another. A failure stops only its own lane.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn deliver_all(&self, deadline: &Deadline) -> Result<(), StoreError> {
        let mut lanes = self.lanes().await?;
        // If more lanes hang than can run at once, it is not always the same ones that wait.
        lanes.shuffle(&mut rand::rng());
        let work = stream::iter(lanes).map(|(webhook, lane)| async move {
            self.deliver(&webhook, lane, deadline).await.map(drop)
        });
        work.buffer_unordered(LANES_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
    }

    /// Those of every webhook that is not paused.
    #[boxed]
    pub async fn lanes(&self) -> Result<Vec<(WebhookId, Lane)>, StoreError> {
        let running =
            self.store.webhooks().await?.into_iter().filter(|webhook| webhook.pause.is_none());
        Ok(running
            .flat_map(|webhook| Lane::all().map(move |lane| (webhook.id.clone(), lane)))
            .collect())
    }

    /// Sends what is due in one lane, one event after another. Returns whether it left any, and so needs a rest.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn deliver(
        &self,
        id: &WebhookId,
        lane: Lane,
        deadline: &Deadline,
    ) -> Result<bool, StoreError> {
        let mut failures = 0;
        loop {
            let due = self.store.due_deliveries(id, lane, self.clock.now(), READ_AT_ONCE).await?;
            if due.is_empty() {
                return Ok(false);
            }
            let mut holds = self.store.holds(&due, self.clock.now()).await?;
            let mut has_noted_success = false;
            for queued in due {
                // Read each time, so that a pause, a new address or a deletion holds at once.
                let webhook =
                    self.store.webhook(id).await?.filter(|webhook| webhook.pause.is_none());
                let may_go_on = failures < MAX_FAILURES_IN_A_ROW && !deadline.has_passed();
                let Some(webhook) = webhook.filter(|_| may_go_on) else { return Ok(true) };
                // An event that stays due goes before the rest of those that were read, so they are read again.
                if let Some(until) = holds.on(&queued) {
                    let write = self.store.postpone_delivery(queued, until).await?;
                    if write == Write::Lost || until <= self.clock.now() {
                        break;
                    }
                    continue;
                }
                let Some(message) = self.message(&webhook.workspace, &queued.delivery).await?
                else {
                    self.store.remove_delivery(queued).await?;
                    continue;
                };
                let attempt = self.attempt(&webhook, &queued.delivery, message).await;
                if attempt.error.is_some() {
                    failures += 1;
                    match self.after_failure(webhook, queued, attempt, &mut holds).await? {
                        Write::Done => continue,
                        Write::Lost => break,
                    }
                }
                failures = 0;
                if !std::mem::replace(&mut has_noted_success, true) {
                    self.store.note_delivered(id, attempt.at).await?;
                }
                self.store.log_attempt(id, &attempt).await?;
                self.store.remove_delivery(queued).await?;
            }
        }
    }

    pub(super) async fn attempt(
        &self,
        webhook: &Webhook,
        delivery: &Delivery,
        message: String,
    ) -> Attempt {
        let (status, error) = match self.sender.send(webhook, &delivery.id, message).await {
            Ok(status @ 200..300) => (Some(status), None),
            Ok(status @ 300..400) => (
                Some(status),
                Some(format!("the receiver answered {status}; redirects are not followed")),
            ),
            Ok(status) => (Some(status), Some(format!("the receiver answered {status}"))),
            Err(error) => (None, Some(error.to_string())),
        };
        let count = if error.is_none() { &self.attempts.delivered } else { &self.attempts.failed };
        count.fetch_add(1, Ordering::Relaxed);
        Attempt {
            delivery: delivery.id.clone(),
            event: delivery.event,
            link: delivery.link().map(|link| link.key.clone()),
            at: self.clock.now(),
            number: delivery.failures + 1,
            status,
            error,
            retry_at: None,
        }
    }

    /// After its last retry, an event is given up only if the receiver has taken others meanwhile.
    /// Otherwise the fault is not the event's, and the webhook is paused with the event kept.
    async fn after_failure(
        &self,
        webhook: Webhook,
        mut queued: Queued,
        attempt: Attempt,
        holds: &mut Holds,
    ) -> Result<Write, StoreError> {
        let now = attempt.at;
        let delivery = &mut queued.delivery;
        let failing_since = *delivery.failing_since.get_or_insert(now);
        let retry_at = delivery.next_wait().map(|wait| now + wait);
        let pause = if attempt.status == Some(GONE) {
            Some(Pause::Gone)
        } else if retry_at.is_none()
            && self.store.last_delivered(&webhook.id).await? <= Some(failing_since)
        {
            Some(Pause::Failing)
        } else {
            None
        };
        let retry_at = retry_at.filter(|_| pause.is_none());
        self.store.log_attempt(&webhook.id, &Attempt { retry_at, ..attempt }).await?;
        let due_at = if let Some(pause) = pause {
            self.pause(webhook, pause).await?;
            (delivery.failures, delivery.failing_since) = (0, None);
            // It keeps its place before the events that came after it.
            queued.due_at
        } else if let Some(retry_at) = retry_at {
            delivery.failures += 1;
            retry_at
        } else {
            return self.store.remove_delivery(queued).await.map(|()| Write::Done);
        };
        holds.extend_to(&queued, due_at);
        self.store.postpone_delivery(queued, due_at).await
    }

    /// If an admin has changed the webhook meanwhile, that change stands.
    async fn pause(&self, webhook: Webhook, pause: Pause) -> Result<(), StoreError> {
        tracing::warn!(webhook = %webhook.id, workspace = %webhook.workspace, %pause, "a webhook was paused");
        let entry = AuditEntry {
            at: self.clock.now(),
            workspace: Some(webhook.workspace.clone()),
            actor: Actor::system(),
            actor_name: None,
            action: Action::WebhookPaused,
            subject: webhook.id.to_string(),
            detail: Some(pause.explanation().to_owned()),
        };
        self.store.save_webhook(&Webhook { pause: Some(pause), ..webhook }, &entry).await.map(drop)
    }
}
