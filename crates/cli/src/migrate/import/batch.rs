//! Sends one batch of planned links.

use backon::BackoffBuilder;
use linnet_importer::{Answered, Batch, Entry};
use linnet_wire::{BatchQuery, BatchReply, BatchRequest};
use serde_json::value::{RawValue, to_raw_value};

use crate::client::{Client, Failure, retry};

/// Links that the server had no time for are sent again, for as long as it makes headway.
pub async fn send(batch: Batch, client: Client, dry_run: bool) -> Result<Vec<Answered>, Failure> {
    let mut answered: Vec<_> =
        batch.entries.into_iter().map(|entry| Answered { entry, result: None }).collect();
    let query = BatchQuery {
        workspace: batch.workspace.map(|name| name.to_string()),
        dry_run: dry_run.then_some(true),
    };
    let (mut pauses, mut waiting_before) = (retry::PAUSES.build(), usize::MAX);
    loop {
        let waiting: Vec<_> = answered.iter_mut().filter(|each| is_waiting(each)).collect();
        if waiting.is_empty() {
            return Ok(answered);
        } else if waiting.len() < waiting_before {
            pauses = retry::PAUSES.build();
        } else if let Some(pause) = pauses.next() {
            retry::announce("The server could not take some links", pause);
            tokio::time::sleep(pause).await;
        } else {
            return Ok(answered);
        }
        waiting_before = waiting.len();

        let links = waiting.iter().filter_map(|each| request_of(&each.entry)).collect();
        let call = client.post(&["batch"], &BatchRequest { links }).query(&query).repeatable();
        let BatchReply { results } = call.json().await?;
        if results.len() != waiting.len() {
            return Err(call.unexpected_reply());
        }
        waiting.into_iter().zip(results).for_each(|(each, result)| each.result = Some(result));
    }
}

fn request_of(entry: &Entry) -> Option<Box<RawValue>> {
    entry.request().map(|request| to_raw_value(request).expect("a request is JSON"))
}

fn is_waiting(Answered { entry, result }: &Answered) -> bool {
    entry.request().is_some()
        && result.as_ref().is_none_or(|result| matches!(result.status, 429 | 503))
}
