//! What a link's page and the overview have in common: a period, a chart and breakdowns.

mod chart;
mod period;

use linnet_clicks::{OTHER, Report, Share};
use linnet_domain::Dimension;

pub use chart::Chart;
pub use period::Period;

/// Keeps a page small. The CSV has them all.
const MAX_BARS: usize = 40;

pub struct Bar {
    pub name: String,
    pub is_country: bool,
    pub clicks: u64,
    /// Of all clicks.
    pub share: String,
    /// Against the longest bar, in per cent.
    pub length: u64,
}

pub fn bars(report: &Report, dimension: Dimension) -> Vec<Bar> {
    let shares = report.breakdowns.get(&dimension).map_or(&[][..], Vec::as_slice);
    let named = shares.iter().filter(|share| share.name != OTHER).take(MAX_BARS);
    let mut rows: Vec<_> =
        named.map(|Share { name, clicks, .. }| (name.as_str(), *clicks)).collect();
    let rest = report.utc_clicks.saturating_sub(rows.iter().map(|(_, clicks)| clicks).sum());
    rows.extend((rest > 0).then_some((OTHER, rest)));

    let longest = rows.iter().map(|&(_, clicks)| clicks).max().unwrap_or(0);
    let bar = |(name, clicks): (&str, u64)| Bar {
        name: label(name).to_owned(),
        is_country: dimension == Dimension::Country && name.len() == 2,
        clicks,
        share: share(clicks, report.utc_clicks),
        length: percent(clicks, longest).max(1),
    };
    rows.into_iter().map(bar).collect()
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

fn label(name: &str) -> &str {
    match name {
        "direct" => "Direct, QR code or app",
        "unknown" => "Unknown",
        "desktop" => "Desktop",
        "mobile" => "Phone",
        "tablet" => "Tablet",
        OTHER => "Other",
        _ => name,
    }
}
