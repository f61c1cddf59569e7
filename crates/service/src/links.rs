mod addresses;
pub mod bulk;
mod change;
pub mod create;
mod damaged;
mod edit;
pub mod find;
mod guesses;
pub mod history;
pub mod inspect;
pub mod list;
pub mod passwords;
mod patch;
mod reply;
pub mod unlock;

use std::sync::{Arc, OnceLock};

use linnet_domain::Clock;
use linnet_index::Index;
use linnet_store::Store;

use crate::{CatchUp, Policy, RateLimits, Targets};

/// Making, reading, changing and stopping links.
#[derive(Clone)]
pub struct Links {
    pub(crate) store: Store,
    pub(crate) index: Index,
    pub(crate) clock: Clock,
    pub(crate) policy: Arc<Policy>,
    pub(crate) rate_limits: RateLimits,
    pub(crate) targets: Targets,
    /// Whether this process has tried to finish the store's backfill of older aliases.
    pub(crate) tried_backfill: Arc<tokio::sync::OnceCell<bool>>,
    pub(crate) has_adopted_names: Arc<tokio::sync::OnceCell<()>>,
    pub(crate) catch_up: Arc<OnceLock<CatchUp>>,
}
