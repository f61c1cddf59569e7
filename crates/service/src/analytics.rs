pub mod archived_clicks;
pub(crate) mod click_labels;
mod conversions;
mod figures;
pub mod misses;
pub mod outcomes;
mod past_visits;
pub mod reports;
mod resume;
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
