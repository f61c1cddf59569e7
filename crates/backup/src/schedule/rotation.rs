//! What backups are called, and which are kept.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

const TIME: &str = "%Y-%m-%dT%H%M%SZ";
/// The newest backup of each of so many hours, days and weeks in UTC is kept. Those with no backup do not count.
const PERIODS: [(&str, usize); 3] = [("%F %H", 6), ("%F", 7), ("%G %V", 4)];
const DAMAGED_KEPT: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub made_at: Timestamp,
    /// Each data folder has its own. So a new, empty server cannot push out the backups of the one that it replaces.
    pub series: String,
    pub is_damaged: bool,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        let stem = text.strip_suffix(".linnet")?;
        let whole = stem.strip_suffix("-damaged");
        let (time, series) = whole.unwrap_or(stem).rsplit_once('-')?;
        let made_at = TimeZone::UTC.to_timestamp(DateTime::strptime(TIME, time).ok()?).ok()?;
        Some(Self { made_at, series: series.to_owned(), is_damaged: whole.is_some() })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.is_damaged { "-damaged" } else { "" };
        write!(formatter, "{}-{}{mark}.linnet", self.made_at.strftime(TIME), self.series)
    }
}

/// Of one series.
pub fn outdated(mut names: Vec<Name>) -> Vec<Name> {
    names.sort_by_key(|name| std::cmp::Reverse(name.made_at));
    let mut seen = PERIODS.map(|_| BTreeSet::new());
    let mut damaged = 0;
    names.retain(|name| {
        if name.is_damaged {
            damaged += 1;
            return damaged > DAMAGED_KEPT;
        }
        let opens_period = |(seen, (period, most)): (&mut BTreeSet<String>, (&str, usize))| {
            seen.len() < most && seen.insert(name.made_at.strftime(period).to_string())
        };
        seen.iter_mut().zip(PERIODS).map(opens_period).filter(|&opens| opens).count() == 0
    });
    names
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    /// What is left after a backup in each of so many hours, each followed by a rotation.
    fn kept_after(hours: i64, is_damaged: impl Fn(i64) -> bool) -> Vec<String> {
        let start: Timestamp = "2030-01-01T00:30:00Z".parse().unwrap();
        let mut kept = Vec::new();
        for hour in 0..hours {
            let made_at = start + SignedDuration::from_hours(hour);
            let name = Name { made_at, series: "ab".to_owned(), is_damaged: is_damaged(hour) };
            kept.push(Name::parse(&name.to_string()).unwrap());
            let gone = outdated(kept.clone());
            kept.retain(|name| !gone.contains(name));
        }
        kept.iter()
            .map(|name| name.to_string()[5..].replace("3000Z-ab", "").replace(".linnet", ""))
            .collect()
    }

    #[test]
    fn six_hours_seven_days_and_four_weeks_are_kept() {
        let expected = "02-03T23 02-10T23 02-13T23 02-14T23 02-15T23 02-16T23 02-17T23 02-18T23 \
                        02-19T18 02-19T19 02-19T20 02-19T21 02-19T22 02-19T23";
        assert_eq!(kept_after(50 * 24, |_| false).join(" "), expected);
    }

    #[test]
    fn damaged_backups_push_out_no_whole_one() {
        assert_eq!(
            kept_after(1_000, |hour| hour > 1),
            ["01-01T00", "01-01T01", "02-11T14-damaged", "02-11T15-damaged"]
        );
    }
}
