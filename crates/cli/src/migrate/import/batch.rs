//! Sends one batch of planned links.

use linnet_importer::{Answered, Batch, Entry};
use linnet_wire::{BatchQuery, InWorkspace};
use reqwest::Method;

use crate::client::{Client, Failure};

pub async fn send(
    mut batch: Batch,
    client: Client,
    dry_run: bool,
) -> Result<Vec<Answered>, Failure> {
    for entry in batch.entries.iter_mut().filter(|_| !dry_run) {
        let Some((claim, edit)) = entry.root_to_set() else { continue };
        let workspace = InWorkspace { workspace: Some(claim.workspace.clone()) };
        match client
            .patch(&["domains", &claim.host], &edit)
            .query(&workspace)
            .repeatable()
            .bytes()
            .await
        {
            Err(refusal) if refusal.status().is_some_and(|status| status.is_client_error()) => {
                entry.reject(refusal)
            }
            sent => drop(sent?),
        }
    }
    let query = BatchQuery {
        workspace: batch.workspace.map(|name| name.to_string()),
        dry_run: dry_run.then_some(true),
    };
    let requests: Vec<_> = batch.entries.iter().filter_map(Entry::request).collect();
    let mut results =
        client.call(Method::POST, &["batch"]).query(&query).rows(&requests).await?.into_iter();
    let answer =
        |entry: Entry| Answered { result: entry.request().and_then(|_| results.next()), entry };
    Ok(batch.entries.into_iter().map(answer).collect())
}
