use jiff::Timestamp;

use crate::time::clock::whole_milliseconds;
use crate::time::retention::{MAX_DAYS, Retention, in_days};

/// RFC 3339 cannot write an earlier time.
const YEAR_ZERO_SECOND: i64 = -62_167_219_200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
    #[error("expires_at may not be after {0:.0}, when the key that you are using expires")]
    BeyondMaker(Timestamp),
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

impl ExpiryError {
    /// The one that is at fault, as the API names it.
    pub fn field(&self) -> &'static str {
        match self {
            Self::Malformed(field) => field,
            Self::StartsAfterEnd => "starts_at",
            Self::CreatedAt => "imported.created_at",
            Self::Past(_) | Self::BeyondMaker(_) => "expires_at",
            Self::Both | Self::Days | Self::BeyondCap(_) => "ttl_days",
        }
    }
}
