//! In a replica region, asks the primary region about whatever the copy of the links table may be too old to
//! know.

use std::sync::atomic::{AtomicI64, Ordering};

use linnet_domain::{Host, Lookup};

use crate::Redirector;
use crate::resolve::{Finder, Found, NoRedirect, Site};

/// After a failure, the primary is left alone for this long, so that not every visitor waits for a time-out.
const PAUSE_SECONDS: i64 = 5;

pub struct PrimaryRegion {
    finder: Finder,
    /// In epoch seconds.
    paused_until: AtomicI64,
}

impl PrimaryRegion {
    pub fn new(finder: Finder) -> Self {
        Self { finder, paused_until: AtomicI64::default() }
    }
}

impl Redirector {
    /// A code that the copy lacks may only be too new. So unless the copy has a link of exactly that code, the primary
    /// decides. Without it, another spelling or a forwarded path is served from the copy, and nothing is a 404.
    pub(crate) async fn find(
        &self,
        host: Option<&Host>,
        lookup: Option<&Lookup>,
    ) -> Result<(Site, Option<Found>), NoRedirect> {
        let here = self.finder.resolve_visit(host, lookup).await;
        let is_settled = match &here {
            Ok((_, Some(found))) => !found.is_inexact_match,
            Ok((_, None)) => lookup.is_none(),
            Err(cause) => *cause != NoRedirect::Unavailable,
        };
        let Some(primary) = self.primary_region.as_ref().filter(|_| !is_settled) else {
            return here;
        };
        if primary.paused_until.load(Ordering::Relaxed) <= self.clock.now().as_second() {
            let at_primary = Box::pin(primary.finder.resolve_visit(host, lookup)).await;
            if !matches!(at_primary, Err(NoRedirect::Unavailable)) {
                return at_primary;
            }
            primary
                .paused_until
                .store(self.clock.now().as_second() + PAUSE_SECONDS, Ordering::Relaxed);
        }
        here.and_then(|(site, found)| Ok((site, Some(found.ok_or(NoRedirect::Unavailable)?))))
    }
}
