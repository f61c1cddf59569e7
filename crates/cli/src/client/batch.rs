//! Sends the rows of `/v1/batch` until each has its result.

use backon::BackoffBuilder;
use linnet_wire::{BatchReply, BatchRequest, RowReply};
use serde::Serialize;
use serde_json::value::to_raw_value;

use super::{Call, Failure, retry};

impl Call {
    /// Rows that the server had no time for are sent again, for as long as it makes headway.
    pub async fn rows(self, rows: &[impl Serialize]) -> Result<Vec<RowReply>, Failure> {
        let mut results: Vec<Option<RowReply>> = vec![None; rows.len()];
        let mut pauses = retry::PAUSES.build();
        let mut waiting_before = usize::MAX;
        loop {
            let is_waiting = |result: &Option<RowReply>| {
                result.as_ref().is_none_or(|result| matches!(result.status, 429 | 503))
            };
            let waiting: Vec<_> =
                rows.iter().zip(&mut results).filter(|(_, result)| is_waiting(result)).collect();
            if waiting.is_empty() {
                break;
            } else if waiting.len() < waiting_before {
                pauses = retry::PAUSES.build();
            } else if let Some(pause) = pauses.next() {
                retry::announce("The server could not take some links", pause);
                tokio::time::sleep(pause).await;
            } else {
                break;
            }
            waiting_before = waiting.len();

            let links =
                waiting.iter().map(|(row, _)| to_raw_value(row).expect("a request is JSON"));
            let call = self.clone().body(&BatchRequest { links: links.collect() }).repeatable();
            let reply: BatchReply = call.json().await?;
            if reply.results.len() != waiting.len() {
                return Err(call.unexpected_reply());
            }
            waiting
                .into_iter()
                .zip(reply.results)
                .for_each(|((_, place), result)| *place = Some(result));
        }
        Ok(results.into_iter().flatten().collect())
    }
}
