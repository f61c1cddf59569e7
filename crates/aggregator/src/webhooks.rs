//! Queues clicks for the webhooks that ask for them. Sending is done elsewhere, so no receiver can delay counting.

use std::collections::{BTreeSet, HashMap};

use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{AddressHash, EventType, LinkKey, WebhookId, Workspace};
use linnet_runtime::{Metric, logs};
use linnet_store::{ClickBatch, ClickPlace, Erasures, StoreError, Write};
use linnet_wire::ClickReply;

use crate::{AggregateError, Batch, PlacedClick, Result};

/// A message is closed once its clicks reach this size. Express refuses more than 100 KB by default.
const MESSAGE_BYTES: usize = 80_000;
const WORKSPACES_AT_ONCE: usize = 16;

impl Batch<'_> {
    pub(crate) async fn queue_for_webhooks(
        &self,
        workspaces: &BTreeSet<&Workspace>,
        clicks: &[PlacedClick<'_>],
        erasures: &Erasures,
    ) -> Result<()> {
        let queuing: Vec<_> =
            workspaces.iter().map(|workspace| self.queue(workspace, clicks, erasures)).collect();
        stream::iter(queuing).buffer_unordered(WORKSPACES_AT_ONCE).try_collect().await
    }

    async fn queue(
        &self,
        workspace: &Workspace,
        clicks: &[PlacedClick<'_>],
        erasures: &Erasures,
    ) -> Result<()> {
        let webhooks = self.subscribers(workspace).await?;
        if webhooks.is_empty() {
            return Ok(());
        }
        let store = &self.aggregator.store;
        let shard = (&self.stream, self.shard);
        let queued = store.last_queued_click(workspace, shard).await?;
        let mut waiting: Vec<_> = (clicks.iter())
            .filter(|placed| {
                placed.click.link.workspace.as_ref() == Some(workspace)
                    && !placed.is_erased(erasures)
            })
            .map(|placed| (ClickPlace::new(placed.record, placed.line), placed))
            .filter(|(place, _)| Some(place) > queued.as_ref())
            .collect();
        waiting.reverse();
        // Each click gets its link's external id and metadata as it is sent, so it needs room for those.
        let keys: BTreeSet<_> =
            waiting.iter().map(|(_, placed)| placed.click.link.key.clone()).collect();
        let links = store.links_at(&keys.into_iter().collect::<Vec<_>>()).await?;
        let links = links.into_iter().flatten().flatten();
        let room = links.map(|link| (link.key, link.labels.bytes_in_a_click())).collect();
        while let Some(batch) = self.next_message(&mut waiting, &room)? {
            let now = self.aggregator.clock.now();
            if store.queue_clicks(workspace, shard, &webhooks, batch, now).await? == Write::Lost {
                return Err(AggregateError::Contended);
            }
        }
        Ok(())
    }

    /// Builds one message. It takes clicks from the end of the list, which is where the earliest are.
    fn next_message(
        &self,
        waiting: &mut Vec<(ClickPlace, &PlacedClick<'_>)>,
        room: &HashMap<LinkKey, usize>,
    ) -> Result<Option<ClickBatch>, StoreError> {
        let Some((first, _)) = waiting.last().cloned() else { return Ok(None) };
        let mut last = first.clone();
        let mut rows = Vec::new();
        let mut bytes = 0;
        let mut addresses = Vec::new();
        while bytes < MESSAGE_BYTES
            && let Some((place, placed)) = waiting.pop()
        {
            let reply = ClickReply::from(self.row(placed, placed.click.at));
            let row = serde_json::to_string(&reply).map_err(StoreError::malformed)?;
            last = place;
            bytes += row.len() + room.get(&placed.click.link.key).unwrap_or(&0);
            rows.push(row);
            addresses.push(placed.click.address.map_or(0, AddressHash::fingerprint));
        }
        Ok(Some(ClickBatch {
            first,
            last,
            data: format!(r#"{{"clicks":[{}]}}"#, rows.join(",")),
            addresses,
        }))
    }

    async fn subscribers(&self, workspace: &Workspace) -> Result<Vec<WebhookId>, StoreError> {
        let aggregator = self.aggregator;
        let event = EventType::LinkClicked;
        match aggregator.store.subscribers(workspace, event, aggregator.clock.now()).await {
            // A damaged item stays damaged. Failing the batch for it would stop this shard's counting for
            // good.
            Err(error @ StoreError::Malformed(_)) => {
                tracing::error!(error = logs::with_causes(&error), %workspace, "a damaged list of webhooks was skipped");
                aggregator.metrics.count(Metric::ItemsDamaged, 1);
                Ok(Vec::new())
            }
            outcome => outcome,
        }
    }
}
