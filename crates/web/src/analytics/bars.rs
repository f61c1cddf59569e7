//! The rows of a breakdown's panel.

use linnet_clicks::{Entry, OTHER, Report};
use linnet_domain::Dimension;

use super::{MAX_BARS, percent, share};
use crate::names::{self, Country};

pub struct Bar {
    /// What a filter for it is given. `None` for a row that stands for many names.
    pub value: Option<String>,
    pub name: String,
    pub flag: Option<String>,
    pub clicks: u64,
    /// Of all clicks.
    pub share: String,
    /// Against the longest bar, in per cent.
    pub length: u64,
}

pub fn bars(report: &Report, dimension: Dimension, default_host: &str) -> Vec<Bar> {
    let entries = report.entries(dimension);
    let named = entries.iter().filter(|entry| entry.name != OTHER).take(MAX_BARS);
    let row = |entry: &Entry| {
        let value = entry.shown_name(dimension, default_host);
        (Some(value.to_owned()), label(dimension, value), entry.clicks)
    };
    let mut rows: Vec<_> = named.map(row).collect();
    let whole: u64 = entries.iter().map(|entry| entry.clicks).sum();
    if let rest @ 1.. = whole - rows.iter().map(|(.., clicks)| clicks).sum::<u64>() {
        let is_a_name = matches!(
            dimension,
            Dimension::Device | Dimension::Browser | Dimension::System | Dimension::Rule
        );
        let name = if is_a_name { label(dimension, OTHER) } else { "Other".to_owned() };
        rows.push((is_a_name.then(|| OTHER.to_owned()), name, rest));
    }

    let longest = rows.iter().map(|&(.., clicks)| clicks).max().unwrap_or(0);
    let bar = |(value, name, clicks): (Option<String>, _, _)| Bar {
        flag: value
            .as_deref()
            .filter(|_| dimension == Dimension::Country)
            .and_then(Country::with_code)
            .map(Country::flag),
        value,
        name,
        clicks,
        share: share(clicks, report.listed_clicks),
        length: percent(clicks, longest).max(1),
    };
    rows.into_iter().map(bar).collect()
}

pub fn label(dimension: Dimension, value: &str) -> String {
    let name = match (dimension, value) {
        (Dimension::Country, _)
            if let Some(country) = Country::with_code(&value.to_ascii_uppercase()) =>
        {
            country.name
        }
        (Dimension::Country | Dimension::Referrer, "unknown") => "Unknown",
        (Dimension::Referrer, "direct") => "Direct, QR code or app",
        (Dimension::Device, "desktop") => "Desktop",
        (Dimension::Device, "mobile") => "Phone",
        (Dimension::Device, "tablet") => "Tablet",
        (Dimension::Device | Dimension::Browser | Dimension::System, OTHER) => "Other",
        (Dimension::Via, Dimension::SCAN) => "QR scan",
        (Dimension::Via, _) => "Link",
        (Dimension::UtmSource | Dimension::UtmMedium | Dimension::UtmCampaign, "none") => "None",
        (Dimension::Rule, OTHER) => "No rule",
        (Dimension::Rule, rule) => &names::rule(rule),
        (_, name) => name,
    };
    name.to_owned()
}
