//! Sends one batch of planned links.

use linnet_importer::{Answered, Batch, Entry};
use linnet_wire::BatchQuery;
use reqwest::Method;

use crate::client::{Client, Failure};

pub async fn send(batch: Batch, client: Client, dry_run: bool) -> Result<Vec<Answered>, Failure> {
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
