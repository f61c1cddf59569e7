//! One run of an import, which can be taken back for a while, and what makes it hold a link back.

use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};
use rand::Rng;
use strum::{Display, EnumString};

use crate::Workspace;
use crate::text::random_text::random_text;

const ID_CHARS: usize = 12;

text_type! {
    RunId
}

#[derive(Clone, Debug, PartialEq)]
pub struct ImportRun {
    pub id: RunId,
    /// `None` if root began it and named none, since its rows may then name their own.
    pub workspace: Option<Workspace>,
    pub started_at: Timestamp,
    /// Its file or its old service.
    pub source: Option<String>,
}

/// Why an import disabled a link. An update enables it only once its file has a column for each cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Hold {
    /// It was disabled at its old service.
    Disabled,
    /// It had a password that the file lacks.
    Password,
    /// It had something that may be a restriction, and is not understood.
    Restriction,
}

#[derive(Debug, thiserror::Error)]
#[error("must be the {ID_CHARS} letters and digits that an import gave as its run")]
pub struct InvalidRunId;

impl ImportRun {
    /// After this, its codes may have been printed.
    pub const UNDO_DAYS: i64 = 7;

    pub fn new(workspace: Option<Workspace>, now: Timestamp, rng: &mut impl Rng) -> Self {
        Self {
            id: RunId(random_text(rng, ID_CHARS).into()),
            workspace,
            started_at: now,
            source: None,
        }
    }

    pub fn can_be_undone(&self, now: Timestamp) -> bool {
        now <= Self::last_undo_of(self.started_at)
    }

    pub fn last_undo_of(start: Timestamp) -> Timestamp {
        start + SignedDuration::from_hours(24 * Self::UNDO_DAYS)
    }
}

impl FromStr for RunId {
    type Err = InvalidRunId;

    fn from_str(text: &str) -> Result<Self, InvalidRunId> {
        let is_id = text.len() == ID_CHARS && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_id.then(|| Self(text.into())).ok_or(InvalidRunId)
    }
}
