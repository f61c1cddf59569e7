//! What a link's page and the overview have in common: a period, a chart and breakdowns.

mod chart;
mod map;
mod period;

use jiff::{SignedDuration, Timestamp};
use linnet_clicks::{OTHER, Report, Share};
use linnet_domain::Dimension;
use linnet_service::Freshness;

pub use chart::{Chart, Point};
pub use map::{WorldMap, is_dot};
pub use period::Period;

use crate::filters::in_thousands;
use crate::names::{self, Country};

/// Keeps a page small. The CSV has them all.
const MAX_BARS: usize = 40;

pub struct Bar {
    pub name: String,
    pub flag: Option<String>,
    pub clicks: u64,
    /// Of all clicks.
    pub share: String,
    /// Against the longest bar, in per cent.
    pub length: u64,
}

pub fn bars(report: &Report, dimension: Dimension, default_host: &str) -> Vec<Bar> {
    let shares = report.shares(dimension);
    let named = shares.iter().filter(|share| share.name != OTHER).take(MAX_BARS);
    let mut rows: Vec<_> =
        named.map(|share| (label(share, dimension, default_host), share.clicks)).collect();
    // A click counts for each of its tags, or for none.
    let whole = if dimension == Dimension::Tag {
        shares.iter().map(|share| share.clicks).sum()
    } else {
        report.listed_clicks
    };
    let rest = whole.saturating_sub(rows.iter().map(|(_, clicks)| clicks).sum());
    if rest > 0 {
        let name = if dimension == Dimension::Rule { "No rule" } else { "Other" };
        rows.push(((name.to_owned(), None), rest));
    }

    let longest = rows.iter().map(|&(_, clicks)| clicks).max().unwrap_or(0);
    let bar = |((name, flag), clicks)| Bar {
        name,
        flag,
        clicks,
        share: share(clicks, report.listed_clicks),
        length: percent(clicks, longest).max(1),
    };
    rows.into_iter().map(bar).collect()
}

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

/// A row's name, and its flag if it is a country.
fn label(share: &Share, dimension: Dimension, default_host: &str) -> (String, Option<String>) {
    if dimension == Dimension::Country
        && let Some(country) = Country::with_code(&share.name)
    {
        return (country.name.to_owned(), Some(country.flag()));
    }
    let name = match (dimension, share.name.as_str()) {
        (Dimension::Tag | Dimension::Domain, _) => share.shown_name(dimension, default_host),
        (Dimension::Rule, rule) => &names::rule(rule),
        (_, "direct") => "Direct, QR code or app",
        (_, "unknown") => "Unknown",
        (_, "desktop") => "Desktop",
        (_, "mobile") => "Phone",
        (_, "tablet") => "Tablet",
        (_, name) => name,
    };
    (name.to_owned(), None)
}
