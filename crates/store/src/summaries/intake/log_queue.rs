//! The files of CloudFront's standard log that are being counted, and those that have been.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use linnet_domain::StreamId;
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key, MAX_CHANGES, Read, Table};
use crate::{Result, Store, Write};

/// How long a copy of a file is recognised. CloudFront may deliver a day late, and the bucket keeps a file for a week.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(14 * 24);

#[derive(Clone)]
pub struct LogQueue {
    pub stream: StreamId,
    pub files: Vec<QueuedFile>,
    /// The first file's number. The others follow it.
    first: u64,
    revision: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct QueuedFile {
    pub name: String,
    /// Of its text. `None` for a copy of another file, which is not to be counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct QueueItem {
    rev: u64,
    stream: String,
    first: u64,
    files: Vec<QueuedFile>,
}

#[derive(Serialize)]
struct SeenItem {
    ttl: i64,
}

impl LogQueue {
    pub const MAX_FILES: usize = MAX_CHANGES - 1;

    /// The queue that follows an empty one. Its numbers are no lower than the clock's milliseconds, so that even
    /// after the table has been restored, no click gets an id that is in the archive already.
    pub fn with_files(self, files: Vec<QueuedFile>, now: Timestamp) -> Self {
        let first = self.first.max(now.as_millisecond().unsigned_abs());
        Self { files, first, revision: self.revision + 1, ..self }
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u64, &QueuedFile)> {
        (self.first..).zip(&self.files)
    }

    /// On condition that it follows the one that is stored.
    fn put(&self) -> Result<Change> {
        let Self { stream, files, first, revision } = self.clone();
        let fields = QueueItem { rev: revision, stream: stream.to_string(), first, files };
        Ok(Change::Put(Item::new(queue_key(), &fields)?, Condition::unchanged(revision - 1)))
    }
}

impl Store {
    pub async fn log_queue(&self) -> Result<LogQueue> {
        let item = self.backend.get(Table::Summaries, queue_key(), Read::Consistent).await?;
        let new = || QueueItem {
            rev: 0,
            stream: format!("{:016x}", rand::random::<u64>()),
            first: 0,
            files: Vec::new(),
        };
        let QueueItem { rev, stream, first, files } =
            item.map(|item| item.decode()).transpose()?.unwrap_or_else(new);
        Ok(LogQueue { stream: StreamId::from_stored(stream), files, first, revision: rev })
    }

    /// Those of the hashes that no queued file has had.
    pub async fn new_log_files(&self, hashes: BTreeSet<&str>) -> Result<BTreeSet<String>> {
        let seen =
            self.summary_items(hashes.iter().map(|hash| seen_key(hash)), Read::Consistent).await?;
        Ok(hashes
            .into_iter()
            .filter(|hash| !seen.contains_key(&seen_key(hash)))
            .map(str::to_owned)
            .collect())
    }

    /// The files get their numbers and are remembered, in one commit.
    pub async fn save_log_queue(&self, queue: &LogQueue, now: Timestamp) -> Result<Write> {
        let mut changes = vec![queue.put()?];
        let seen = SeenItem { ttl: (now + REMEMBERED).as_second() };
        for hash in queue.files.iter().filter_map(|file| file.hash.as_ref()) {
            changes.push(Change::put(Item::new(seen_key(hash), &seen)?));
        }
        self.commit_summaries(changes).await
    }

    /// Another run may have done so already.
    pub async fn empty_log_queue(&self, queue: LogQueue) -> Result<()> {
        let first = queue.first + queue.files.len() as u64;
        let revision = queue.revision + 1;
        let empty = LogQueue { files: Vec::new(), first, revision, ..queue };
        self.commit_summaries(vec![empty.put()?]).await.map(drop)
    }
}

fn queue_key() -> Key {
    Key::new("log-files", "queue")
}

fn seen_key(hash: &str) -> Key {
    Key::new(format!("log-file#{hash}"), "seen")
}
