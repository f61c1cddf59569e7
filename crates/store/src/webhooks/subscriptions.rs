//! Which events a workspace's webhooks ask for. Every change of a link has to know, so it is one item, and is cached.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{AuditEntry, EventType, Subscription, WebhookId, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key, Read};
use crate::{Result, Store, Write};

/// How long another process's change can go unseen. This process's own shows at once.
const CACHE_LIFE: SignedDuration = SignedDuration::from_secs(5);

#[derive(Default)]
pub struct KnownSubscriptions(Mutex<HashMap<Workspace, Known>>);

struct Known {
    read_at: Timestamp,
    version: u32,
    subscriptions: Arc<[Subscription]>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SubscriptionsItem {
    /// By the webhook's id.
    pub events: BTreeMap<String, Vec<String>>,
    rev: u64,
}

impl Store {
    /// The workspace's webhooks that ask for this event, paused or not.
    pub async fn subscribers(
        &self,
        workspace: &Workspace,
        event: EventType,
        now: Timestamp,
    ) -> Result<Vec<WebhookId>> {
        let subscriptions = self.subscriptions(workspace, now).await?;
        let asking = subscriptions.iter().filter(|each| each.events.contains(&event));
        Ok(asking.map(|each| each.webhook.clone()).collect())
    }

    async fn subscriptions(
        &self,
        workspace: &Workspace,
        now: Timestamp,
    ) -> Result<Arc<[Subscription]>> {
        let version = self.version_of(&key(workspace));
        let is_fresh = |known: &&Known| {
            known.version == version && (known.read_at..known.read_at + CACHE_LIFE).contains(&now)
        };
        if let Some(known) = self.known_subscriptions().get(workspace).filter(is_fresh) {
            return Ok(known.subscriptions.clone());
        }
        let read = |(id, events): (String, Vec<String>)| Subscription {
            webhook: WebhookId::from_stored(id),
            events: known_events(&events),
        };
        let subscriptions: Arc<[_]> =
            self.subscriptions_item(workspace).await?.events.into_iter().map(read).collect();
        let known = Known { read_at: now, version, subscriptions: subscriptions.clone() };
        self.known_subscriptions().insert(workspace.clone(), known);
        Ok(subscriptions)
    }

    pub(super) async fn subscriptions_item(
        &self,
        workspace: &Workspace,
    ) -> Result<SubscriptionsItem> {
        Ok(self.get(key(workspace), Read::Consistent).await?.unwrap_or_default())
    }

    pub(super) async fn commit_subscriptions(
        &self,
        workspace: &Workspace,
        subscriptions: SubscriptionsItem,
        mut changes: Vec<Change>,
        entry: &AuditEntry,
    ) -> Result<Write> {
        let unchanged = Condition::unchanged(subscriptions.rev);
        let fields = SubscriptionsItem { rev: subscriptions.rev + 1, ..subscriptions };
        let put = Change::Put(Item::new(key(workspace), &fields)?, unchanged);
        changes.extend([put, self.audit_change(entry)?]);
        self.commit_to(&key(workspace), changes).await
    }

    fn known_subscriptions(&self) -> MutexGuard<'_, HashMap<Workspace, Known>> {
        self.subscriptions.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn event_names(events: &BTreeSet<EventType>) -> Vec<String> {
    events.iter().map(EventType::to_string).collect()
}

/// An event that only a newer Linnet knows must not stop a link from being changed.
pub(super) fn known_events(names: &[String]) -> BTreeSet<EventType> {
    names.iter().filter_map(|name| name.parse().ok()).collect()
}

fn key(workspace: &Workspace) -> Key {
    Key::new(format!("subscriptions#{workspace}"), "subscriptions")
}
