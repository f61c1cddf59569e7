//! Gathers planned links into batches, and sends them.

use std::io;
use std::iter::Peekable;

use backon::BackoffBuilder;
use linnet_domain::Workspace;
use linnet_link_files::Reader;
use linnet_wire::{BatchQuery, BatchReply, BatchRequest};
use serde_json::value::{RawValue, to_raw_value};

use super::outcome::Answered;
use super::plan::{Entry, Planner, Step};
use crate::client::{Client, Failure, retry};

/// Half of the API's limits, which leaves room for the row that crosses them.
const FULL_ENTRIES: usize = 500;
const FULL_BYTES: usize = 500_000;

pub struct RowBatch {
    workspace: Option<Workspace>,
    entries: Vec<Entry>,
}

pub struct Batches<'a> {
    rows: Peekable<&'a mut Reader>,
    planner: Planner,
}

impl<'a> Batches<'a> {
    pub fn new(reader: &'a mut Reader, planner: Planner) -> Self {
        Self { rows: reader.peekable(), planner }
    }
}

impl Iterator for Batches<'_> {
    type Item = io::Result<RowBatch>;

    fn next(&mut self) -> Option<io::Result<RowBatch>> {
        let first = match self.rows.next()? {
            Ok(row) => row,
            Err(error) => return Some(Err(error)),
        };
        let workspace = self.planner.workspace_of(&first);
        let (mut entries, mut bytes, mut next) = (Vec::new(), 0, Some(first));
        while let Some(row) = next {
            for entry in self.planner.entries(row) {
                bytes += request_of(&entry).map_or(0, |request| request.get().len());
                entries.push(entry);
            }
            if entries.len() >= FULL_ENTRIES || bytes >= FULL_BYTES {
                break;
            }
            let fits = |row: &_| self.planner.workspace_of(row) == workspace;
            next = self.rows.next_if(|row| row.as_ref().is_ok_and(fits)).and_then(Result::ok);
        }
        Some(Ok(RowBatch { workspace, entries }))
    }
}

impl RowBatch {
    /// Links that the server had no time for are sent again, for as long as it makes headway.
    pub async fn send(self, client: Client, dry_run: bool) -> Result<Vec<Answered>, Failure> {
        let mut answered: Vec<_> =
            self.entries.into_iter().map(|entry| Answered { entry, result: None }).collect();
        let query = BatchQuery {
            workspace: self.workspace.map(|name| name.to_string()),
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
}

fn request_of(entry: &Entry) -> Option<Box<RawValue>> {
    let Step::Send(request) = &entry.step else { return None };
    Some(to_raw_value(request).expect("a request is JSON"))
}

fn is_waiting(Answered { entry, result }: &Answered) -> bool {
    matches!(entry.step, Step::Send(_))
        && result.as_ref().is_none_or(|result| matches!(result.status, 429 | 503))
}
