pub mod denylist;
mod report;
pub mod review;

use std::sync::Arc;

use linnet_domain::Clock;
use linnet_store::Store;

use crate::{Domains, Links, Policy, RateLimits};

/// Abuse reports and the denylist.
#[derive(Clone)]
pub struct Moderation {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
    pub(crate) links: Links,
    pub(crate) domains: Domains,
}
