use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};

pub(crate) const MAX_DAYS: i64 = 36_500;

/// How long something is kept before it is deleted, in whole days.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub struct Retention(i64);

impl Retention {
    /// The default for an expired link's row. Until it is reclaimed, the link answers 410.
    pub const EXPIRED_LINKS: Self = Self(365);
    pub const ABUSE_REPORTS: Self = Self(180);
    /// The default for single clicks.
    pub const ARCHIVE: Self = Self(90);

    pub fn days(self) -> i64 {
        self.0
    }

    pub fn of_days(days: i64) -> Option<Self> {
        (1..=MAX_DAYS).contains(&days).then_some(Self(days))
    }

    /// What began before this has been kept for long enough.
    pub fn cutoff(self, now: Timestamp) -> Timestamp {
        now.checked_sub(in_days(self.0)).unwrap_or(Timestamp::MIN)
    }

    pub fn end(self, start: Timestamp) -> Timestamp {
        start.checked_add(in_days(self.0)).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for Retention {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let days = text.parse().ok().and_then(Self::of_days);
        days.ok_or_else(|| format!("must be a number of days from 1 to {MAX_DAYS}"))
    }
}

pub(crate) fn in_days(days: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * days)
}
