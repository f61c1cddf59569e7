pub mod clicks;
mod conversions;
mod figures;
pub mod misses;
pub mod outcomes;
pub mod reports;
pub mod shares;
mod time_zones;
pub mod top_links;
mod utm_presets;

use linnet_domain::Clock;
use linnet_store::Store;

use crate::Links;

/// Reports, and single clicks.
#[derive(Clone)]
pub struct Analytics {
    pub(crate) store: Store,
    pub(crate) clock: Clock,
    pub(crate) links: Links,
}
