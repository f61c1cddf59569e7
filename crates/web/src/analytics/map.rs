//! Shades the countries of the world map by their clicks.

use linnet_clicks::Report;
use linnet_domain::Dimension;

use super::MAX_BARS;
use crate::names::{COUNTRIES, Country};

/// The style sheet has this many.
const SHADES: f64 = 5.0;

pub struct WorldMap {
    /// The outlines of the countries with no clicks, as one path.
    pub quiet: String,
    pub clicked: Vec<Shaded>,
}

pub struct Shaded {
    pub country: &'static Country,
    /// For the tooltip. Only the countries in the list beside the map have one, which keeps the page small.
    pub clicks: Option<u64>,
    /// From 1 to [`SHADES`].
    pub shade: u8,
}

impl WorldMap {
    /// `None` if no click has a known country.
    pub fn of(report: &Report) -> Option<Self> {
        let shares = report.entries(Dimension::Country).iter();
        let counts: Vec<_> = shares
            .filter_map(|share| Some((Country::with_code(&share.name)?, share.clicks)))
            .collect();
        let most = counts.iter().map(|&(_, clicks)| clicks).max()?;
        // By the square root, so that one large country does not make all the others look alike.
        let shade = |clicks| ((clicks as f64 / most as f64).sqrt() * SHADES).ceil() as u8;
        let is_quiet = |country: &&Country| {
            !is_dot(country) && counts.iter().all(|(clicked, _)| clicked.code != country.code)
        };
        let quiet = COUNTRIES.iter().filter(is_quiet).map(|country| country.outline).collect();
        let shaded = |(rank, (country, clicks))| Shaded {
            country,
            clicks: (rank < MAX_BARS).then_some(clicks),
            shade: shade(clicks),
        };
        let mut clicked: Vec<_> = counts.into_iter().enumerate().map(shaded).collect();
        // Drawn last, a dot lies on top of its neighbours.
        clicked.sort_by_key(|each| is_dot(each.country));
        Some(Self { quiet, clicked })
    }
}

pub fn is_dot(country: &Country) -> bool {
    country.outline.ends_with("h0")
}
