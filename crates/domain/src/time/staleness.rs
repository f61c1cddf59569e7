//! How long an old answer may live after its link has changed.
//!
//! A stale answer can pass through every layer in turn, so their lifetimes add up.

use jiff::{SignedDuration, Timestamp};

/// All layers together stay under this.
pub const BUDGET: SignedDuration = SignedDuration::from_secs(60);

/// The redirect function reuses a link or a domain for this long without reading it again.
pub const FUNCTION_CACHE: SignedDuration = SignedDuration::from_secs(5);

/// `linnet serve` has no CDN to share the budget with, and sees its own changes at once.
pub const SERVER_CACHE: SignedDuration = SignedDuration::from_secs(45);

/// With a database of its own, nothing else can change a link. Nor does the TTL sweep delete one that never expires.
pub const SOLE_WRITER_CACHE: SignedDuration = SignedDuration::from_hours(1);

/// The function's view of the denylist may be this old already when a link is checked against it.
pub const DENYLIST_CACHE: SignedDuration = SignedDuration::from_secs(1);

/// While the store cannot be read, the function goes on for this much longer, unless set otherwise.
pub const OUTAGE_GRACE: SignedDuration = SignedDuration::from_secs(10);

const S_MAXAGE_SECONDS: i64 = 15;
const STALE_IF_ERROR_SECONDS: i64 = 10;

/// How long a CDN may keep a redirect, in seconds.
#[derive(Debug, PartialEq, Eq)]
pub struct CdnLifetime {
    pub s_maxage: i64,
    pub stale_if_error: i64,
}

impl CdnLifetime {
    /// The usual lifetimes, cut short so that neither reaches past the link's expiry.
    pub fn until(expires_at: Option<Timestamp>, now: Timestamp) -> Self {
        // One second is held back for the answer's way to the CDN, where the count begins.
        let left =
            expires_at.map_or(i64::MAX, |end| (end.duration_since(now).as_secs() - 1).max(0));
        let s_maxage = left.min(S_MAXAGE_SECONDS);
        Self { s_maxage, stale_if_error: (left - s_maxage).min(STALE_IF_ERROR_SECONDS) }
    }
}
