//! In a replica region, asks the home region about whatever the copy of the links table may be too old to
//! know.

use std::sync::atomic::{AtomicI64, Ordering};

use linnet_domain::{Host, Lookup};

use crate::Redirector;
use crate::resolve::{Finder, Found, NoRedirect, Site};

/// After a failure, home is left alone for this long, so that not every visitor waits for a time-out.
const PAUSE_SECONDS: i64 = 5;

pub struct HomeRegion {
    finder: Finder,
    /// In epoch seconds.
    paused_until: AtomicI64,
}

impl HomeRegion {
    pub fn new(finder: Finder) -> Self {
        Self { finder, paused_until: AtomicI64::default() }
    }
}

impl Redirector {
    /// A code that the copy lacks may only be too new. So unless the copy has a link of exactly that code, home
    /// decides. Without home, another spelling or a forwarded path is served from the copy, and nothing is a 404.
    pub(crate) async fn find(
        &self,
        host: Option<&Host>,
        lookup: Option<&Lookup>,
    ) -> Result<(Site, Option<Found>), NoRedirect> {
        let here = self.finder.resolve_visit(host, lookup).await;
        let is_settled = match &here {
            Ok((_, Some(found))) => !found.forgiven,
            Ok((_, None)) => lookup.is_none(),
            Err(cause) => *cause != NoRedirect::Unavailable,
        };
        let Some(home) = self.home.as_ref().filter(|_| !is_settled) else { return here };
        if home.paused_until.load(Ordering::Relaxed) <= self.clock.now().as_second() {
            let at_home = Box::pin(home.finder.resolve_visit(host, lookup)).await;
            if !matches!(at_home, Err(NoRedirect::Unavailable)) {
                return at_home;
            }
            home.paused_until
                .store(self.clock.now().as_second() + PAUSE_SECONDS, Ordering::Relaxed);
        }
        here.and_then(|(site, found)| Ok((site, Some(found.ok_or(NoRedirect::Unavailable)?))))
    }
}
