//! What every report's page has: a period, filters, a chart and breakdowns.

mod bars;
mod chart;
mod map;
mod period;
mod view;

use jiff::{SignedDuration, Timestamp};
use linnet_service::Freshness;

pub use chart::{Chart, Point};
pub use map::{WorldMap, is_dot};
pub use period::Period;
pub use view::{ReportView, describe_filter, filters_in};

use crate::filters::in_thousands;

/// Keeps a page small. The CSV has them all.
const MAX_BARS: usize = 20;

pub fn freshness_in_words(freshness: &Freshness, now: Timestamp) -> String {
    let usual = format!("A click usually shows within {}", roughly(freshness.usual_delay));
    match freshness.counted_at {
        Some(at) => {
            format!("{usual}; the last were counted {} ago.", roughly(now.duration_since(at)))
        }
        None => format!("{usual}."),
    }
}

fn roughly(time: SignedDuration) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (seconds, unit) =
        units.into_iter().find(|&(seconds, _)| time.as_secs() >= seconds).unwrap_or((1, "second"));
    let count = (time.as_secs() / seconds).max(1);
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

/// How a total compares with the one of as many days before.
pub fn change(now: u64, before: u64) -> String {
    match percent(now.abs_diff(before), before) {
        _ if now == before => "unchanged".to_owned(),
        _ if before == 0 => "up from none".to_owned(),
        percent => {
            let sign = if now > before { '+' } else { '−' };
            format!("{sign}{}% from {}", in_thousands(percent), in_thousands(before))
        }
    }
}

pub fn percent(part: u64, whole: u64) -> u64 {
    (100 * part + whole / 2).checked_div(whole).unwrap_or(0)
}

pub fn share(part: u64, whole: u64) -> String {
    match percent(part, whole) {
        0 if part > 0 => "<1%".to_owned(),
        percent => format!("{percent}%"),
    }
}
