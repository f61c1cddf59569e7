use std::fmt;
use std::str::FromStr;

use jiff::{SignedDuration, Timestamp};

use crate::clock::whole_milliseconds;

const MAX_DAYS: i64 = 36_500;
/// RFC 3339 cannot write an earlier time.
const YEAR_ZERO_SECOND: i64 = -62_167_219_200;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExpiryError {
    #[error("give expires_at or ttl_days, not both")]
    Both,
    #[error(
        "{0} must be an RFC 3339 time with an offset, before the end of 9999, such as 2030-01-01T12:00:00Z"
    )]
    Malformed(&'static str),
    #[error("starts_at must be before expires_at")]
    StartsAfterEnd,
    #[error("imported.created_at must be between 1970 and now")]
    CreatedAt,
    #[error("expires_at is in the past: {0}")]
    Past(Timestamp),
    #[error("ttl_days must be from 1 to {MAX_DAYS}")]
    Days,
    #[error("without a key, expires_at or ttl_days may be at most {0} days away")]
    BeyondCap(Retention),
}

pub fn parse_time(field: &'static str, text: &str) -> Result<Timestamp, ExpiryError> {
    let time =
        text.trim().parse().ok().filter(|time: &Timestamp| time.as_second() >= YEAR_ZERO_SECOND);
    time.map(whole_milliseconds).ok_or(ExpiryError::Malformed(field))
}

pub fn check_schedule(
    starts_at: Option<Timestamp>,
    expires_at: Option<Timestamp>,
) -> Result<(), ExpiryError> {
    if starts_at.zip(expires_at).is_some_and(|(start, end)| start >= end) {
        Err(ExpiryError::StartsAfterEnd)
    } else {
        Ok(())
    }
}

/// When a link ends, from the two ways to say so. `None` is never.
pub fn choose_expiry(
    expires_at: Option<&str>,
    ttl_days: Option<i64>,
    now: Timestamp,
) -> Result<Option<Timestamp>, ExpiryError> {
    match (expires_at, ttl_days) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(ExpiryError::Both),
        (Some(text), None) => parse_time("expires_at", text).map(Some),
        (None, Some(days @ 1..=MAX_DAYS)) => {
            now.checked_add(in_days(days)).map(Some).map_err(|_| ExpiryError::Days)
        }
        (None, Some(_)) => Err(ExpiryError::Days),
    }
}

/// How long something is kept before it is deleted, in whole days.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    pub fn end(self, start: Timestamp) -> Timestamp {
        start.checked_add(in_days(self.0)).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for Retention {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let days = text.parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
        days.map(Self).ok_or_else(|| format!("must be a number of days from 1 to {MAX_DAYS}"))
    }
}

impl fmt::Display for Retention {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

fn in_days(days: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * days)
}
