pub mod batch;
mod change;
pub mod create;
mod edit;
pub mod find;
pub mod history;
mod imported;
pub mod inspect;
mod list;
pub mod new_link;
mod repeats;
mod routing;
pub mod survey;

use std::sync::Arc;

use linnet_domain::Clock;
use linnet_store::Store;

use crate::{Policy, RateLimits, Targets};

/// Making, reading, changing and stopping links.
#[derive(Clone)]
pub struct Links {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
    pub(crate) targets: Targets,
}
