mod audit;
pub mod caller;
pub mod fallout;
mod grants;
pub mod handovers;
pub mod keys;
pub mod members;
mod memberships;
pub mod sessions;
pub mod sign_on;
mod workspaces;

use std::sync::Arc;

use linnet_domain::Clock;
use linnet_store::Store;

use crate::{Policy, RateLimits};

/// Keys, people, sessions, workspaces and the audit trail.
#[derive(Clone)]
pub struct Access {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
}
