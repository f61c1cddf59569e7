//! Counting: tells who clicked, folds clicks into summaries, and summaries into reports.

mod breakdown;
mod click;
mod fold;
mod merge;
mod misses;
mod quarter_hours;
mod rates;
mod reports;
mod uniques;
mod visitor;

pub use click::{Click, ClickReader, ClickedLink, Traits, Visit};
pub use fold::{Run, drop_damaged_sketches, fold, fold_quiet};
pub use merge::merge;
pub use misses::{Miss, MissedCodes, fold_misses};
pub use rates::{Rate, Trial, in_percent};
pub use reports::builder::ReportBuilder;
pub use reports::filters::{FilterError, Filters};
pub use reports::range::{DateRange, NamedPeriod, RangeError, RangeRequest, parse_zone};
pub use reports::report::{Entry, Figure, Report};
pub use reports::stretch::Stretch;
pub use reports::timeline::{Counts, Timeline};
pub use uniques::{DamagedSketch, Precision, SketchedVisitor, Uniques};
pub use visitor::bots::{is_bot, load_bot_list};
pub use visitor::software::Software;

/// The name for what did not fit in a breakdown, or fits no other name.
pub const OTHER: &str = "other";
/// The name for what the visitor's request did not say.
const UNKNOWN: &str = "unknown";
