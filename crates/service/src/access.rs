pub mod caller;
mod keys;
pub mod sessions;
mod workspaces;

use std::sync::Arc;

use linnet_domain::Clock;
use linnet_store::Store;

use crate::{Policy, RateLimits};

/// Keys, sessions and workspaces.
#[derive(Clone)]
pub struct Access {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
}
