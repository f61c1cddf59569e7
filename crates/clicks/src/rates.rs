//! How sure a conversion rate is, and whether one variant's is clearly the best.
//!
//! The intervals are Wilson's, and Newcombe's for a difference, at 95%. Both hold for small counts too.

/// For 95%, two-sided.
const Z: f64 = 1.959_963_984_540_054;
/// With fewer between two variants, a difference can look clear by chance much more often than 1 in 20.
const MIN_CONVERSIONS: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rate {
    pub conversions: u64,
    pub clicks: u64,
}

/// A test's variants, judged by one name of conversion.
#[derive(Debug)]
pub struct Trial {
    pub conversion: String,
    pub variants: Vec<(String, Rate)>,
}

/// A rate for people to read. Many are under 1%, and those get a second decimal.
pub fn in_percent(rate: f64) -> String {
    format!("{:.decimals$}%", 100.0 * rate, decimals = if rate < 0.01 { 2 } else { 1 })
}

impl Rate {
    /// Conversions for each click.
    pub fn value(self) -> Option<f64> {
        (self.clicks > 0).then(|| self.conversions as f64 / self.clicks as f64)
    }

    /// `None` unless the rate is a share of the clicks.
    pub fn interval(self) -> Option<[f64; 2]> {
        let rate = self.value().filter(|rate| *rate <= 1.0)?;
        let clicks = self.clicks as f64;
        let centre = rate + Z * Z / (2.0 * clicks);
        let spread = Z * (rate * (1.0 - rate) / clicks + (Z / (2.0 * clicks)).powi(2)).sqrt();
        let bound = |sum: f64| (sum / (1.0 + Z * Z / clicks)).clamp(0.0, 1.0);
        Some([bound(centre - spread), bound(centre + spread)])
    }

    /// The interval of this rate less the other.
    fn lead_over(self, other: Self) -> Option<[f64; 2]> {
        let [low, high] = self.interval()?;
        let [other_low, other_high] = other.interval()?;
        let own = self.value()?;
        let others = other.value()?;
        Some([
            own - others - (own - low).hypot(other_high - others),
            own - others + (high - own).hypot(others - other_low),
        ])
    }

    fn clearly_beats(self, other: Self) -> bool {
        self.conversions + other.conversions >= MIN_CONVERSIONS
            && self.lead_over(other).is_some_and(|[least, _]| least > 0.0)
    }
}

impl Trial {
    /// The variant with the highest rate, unless several share it.
    pub fn leader(&self) -> Option<&str> {
        self.ahead_by(|own, other| own.value() > other.value())
    }

    /// Whether the leader clearly beats every other variant.
    pub fn is_clear(&self) -> bool {
        self.ahead_by(Rate::clearly_beats).is_some()
    }

    /// Then the rates are no shares of the clicks, and waiting makes nothing clear.
    pub fn has_too_many(&self) -> bool {
        self.variants.iter().any(|(_, rate)| rate.conversions > rate.clicks)
    }

    fn ahead_by(&self, beats: impl Fn(Rate, Rate) -> bool) -> Option<&str> {
        let leads = |(name, own): &&(String, Rate)| {
            self.variants
                .iter()
                .all(|(other_name, other)| other_name == name || beats(*own, *other))
        };
        self.variants.iter().find(leads).map(|(name, _)| name.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate((conversions, clicks): (u64, u64)) -> Rate {
        Rate { conversions, clicks }
    }

    fn rounded(interval: Option<[f64; 2]>) -> [f64; 2] {
        interval.unwrap().map(|bound| (bound * 1e4).round() / 1e4)
    }

    #[test]
    fn a_small_rate_is_not_shown_as_none() {
        assert_eq!([0.0004, 0.125, 2.0].map(in_percent), ["0.04%", "12.5%", "200.0%"]);
    }

    /// R. G. Newcombe, Statistics in Medicine 17 (1998), pages 857 to 872, method 3.
    #[test]
    fn a_rates_interval_is_as_published() {
        for (counts, interval) in [
            ((81, 263), [0.2553, 0.3662]),
            ((15, 148), [0.0624, 0.1605]),
            ((0, 20), [0.0, 0.1611]),
            ((1, 29), [0.0061, 0.1718]),
        ] {
            assert_eq!(rounded(rate(counts).interval()), interval);
        }
    }

    /// The same volume, pages 873 to 890, method 10.
    #[test]
    fn a_differences_interval_is_as_published() {
        for (one, other, interval) in [
            ((56, 70), (48, 80), [0.0524, 0.3339]),
            ((9, 10), (3, 10), [0.1705, 0.8090]),
            ((6, 7), (2, 7), [0.0582, 0.8062]),
            ((5, 56), (0, 29), [-0.0381, 0.1926]),
            ((0, 10), (0, 20), [-0.1611, 0.2775]),
        ] {
            assert_eq!(rounded(rate(one).lead_over(rate(other))), interval);
        }
    }

    #[test]
    fn a_leader_is_clear_only_with_enough_evidence_against_every_other() {
        for (counts, leader, is_clear) in [
            (&[(56, 70), (48, 80)][..], Some("0"), true),
            (&[(48, 80), (56, 70), (55, 70)], Some("1"), false),
            (&[(3, 3), (0, 3)], Some("0"), false),
            (&[(20, 100), (40, 200)], None, false),
            (&[(30, 10), (0, 10)], Some("0"), false),
            (&[(30, 100), (0, 0)], Some("0"), false),
        ] {
            let named = |(place, &counts): (usize, _)| (place.to_string(), rate(counts));
            let variants = counts.iter().enumerate().map(named).collect();
            let trial = Trial { conversion: "signup".to_owned(), variants };
            assert_eq!((trial.leader(), trial.is_clear()), (leader, is_clear), "{counts:?}");
        }
    }
}
