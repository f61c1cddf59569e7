//! How far a client has read the archive. The client gets this as `resume`, and sends it back as `since`.
//!
//! It holds the last archived record of each shard. A time would not be exact: a file shows in S3 some
//! time after it was written, and a retried batch writes the same clicks again.

use jiff::{SignedDuration, Timestamp};
use linnet_archive::Row;
use linnet_domain::{Checkpoints, Cursor};

use crate::{Analytics, Result};

/// The longest text that is put in a cursor. With more than about five shards, the checkpoints are
/// stored, and the cursor names them.
const MAX_SPELLED_OUT_BYTES: usize = 400;
const STORED: char = '#';
/// How long before its checkpoint a file can have been written, with room for clocks that differ.
const WRITTEN_AHEAD: SignedDuration = SignedDuration::from_hours(1);
/// No row waits this long for its checkpoint. One that seems to has lost it, as when a table was restored.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(24);

pub struct Resume {
    /// The time, a colon, and the checkpoints or their name.
    pub text: String,
    taken_at: Timestamp,
    checkpoints: Checkpoints,
}

impl Resume {
    pub fn covers(&self, Row { id, .. }: &Row<'_>) -> bool {
        self.checkpoints.cover(&id.stream, id.shard, &id.record)
    }

    /// The rows of 0.1.0 and imported visits have no checkpoints, and count as older than any.
    pub fn is_before(&self, row: &Row<'_>) -> bool {
        row.archived_at.is_some() && !self.covers(row)
    }

    /// Whether a first walk, which ends here, leaves the row to the next.
    pub fn holds_back(&self, row: &Row<'_>, now: Timestamp) -> bool {
        let is_recent = row.archived_at.is_some_and(|at| at > (now - LONGEST_WAIT).as_second());
        is_recent && !self.covers(row)
    }

    /// Files that were last written before this hold nothing that it does not cover.
    pub fn covers_files_before(&self) -> Timestamp {
        self.taken_at.checked_sub(WRITTEN_AHEAD).unwrap_or(Timestamp::MIN)
    }

    /// As clients see it.
    pub fn token(self) -> Cursor {
        Cursor(self.text)
    }
}

impl Analytics {
    pub(super) async fn resume_here(&self) -> Result<Resume> {
        // It is compared with the times of files, which no injected clock has set.
        let taken_at = Timestamp::now();
        let now = self.clock.now();
        let kept_for = self.links.policy.settings.archive_retention.end(now).duration_since(now)
            + 2 * LONGEST_WAIT;
        let checkpoints = self.store.checkpoints(now - kept_for).await?;
        let mut text = checkpoints.to_string();
        if text.len() > MAX_SPELLED_OUT_BYTES {
            text = format!(
                "{STORED}{}",
                self.store.save_checkpoints(&checkpoints, now + kept_for).await?
            );
        }
        Ok(Resume { text: format!("{}:{text}", taken_at.as_second()), taken_at, checkpoints })
    }

    /// `None` if it is no such text, or has expired.
    pub(super) async fn read_resume(&self, text: &str) -> Result<Option<Resume>> {
        let Some((seconds, rest)) = text.split_once(':') else { return Ok(None) };
        let taken_at =
            seconds.parse().ok().and_then(|seconds| Timestamp::from_second(seconds).ok());
        let taken_at = taken_at
            .filter(|&at| Timestamp::now() < self.links.policy.settings.archive_retention.end(at));
        let checkpoints = match rest.strip_prefix(STORED) {
            Some(name) => self.store.saved_checkpoints(name).await?,
            None => Checkpoints::parse(rest),
        };
        let text = text.to_owned();
        Ok(taken_at.zip(checkpoints).map(|(taken_at, checkpoints)| Resume {
            text,
            taken_at,
            checkpoints,
        }))
    }
}
