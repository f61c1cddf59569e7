//! Where a workspace's days begin and end.

use std::ops::{Range, RangeInclusive};

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan};

const QUARTER_HOUR_SECONDS: i64 = 15 * 60;

/// Days are in UTC until the first change. A change is always made for a time still to come, so a
/// click's day never changes, and a replay finds the summary that it was counted in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Calendar {
    /// Oldest first.
    pub changes: Vec<ZoneChange>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ZoneChange {
    pub since: Timestamp,
    pub zone: TimeZone,
}

/// From midnight to midnight, unless a change of zone cuts it short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Day {
    pub date: Date,
    pub start: Timestamp,
    pub end: Timestamp,
}

impl Calendar {
    /// The one that was chosen last, though it may not be in force yet.
    pub fn zone(&self) -> TimeZone {
        self.changes.last().map_or(TimeZone::UTC, |change| change.zone.clone())
    }

    pub fn zone_name(&self) -> String {
        self.zone().iana_name().unwrap_or("UTC").to_owned()
    }

    pub fn day_of(&self, at: Timestamp) -> Day {
        let (zone, era) =
            self.eras().find(|(_, era)| era.contains(&at)).unwrap_or((TimeZone::UTC, at..at));
        let date = zone.to_datetime(at).date();
        let Range { start, end } = clip(span_in(&zone, &(date..=date)), &era);
        Day { date, start, end }
    }

    fn eras(&self) -> impl Iterator<Item = (TimeZone, Range<Timestamp>)> {
        let changes = self.changes.iter().map(|change| (change.zone.clone(), change.since));
        let starts = std::iter::once((TimeZone::UTC, Timestamp::MIN)).chain(changes);
        let ends = self.changes.iter().map(|change| change.since).chain([Timestamp::MAX]);
        starts
            .zip(ends)
            .map(|((zone, start), end)| (zone, start..end))
            .filter(|(_, era)| !era.is_empty())
    }
}

impl Day {
    pub fn utc(date: Date) -> Self {
        let Range { start, end } = span_in(&TimeZone::UTC, &(date..=date));
        Self { date, start, end }
    }

    /// The quarter hour that a time is in, as if that were a day.
    pub fn quarter_hour(at: Timestamp) -> Self {
        let boundary = |number| Timestamp::from_second(number * QUARTER_HOUR_SECONDS).unwrap_or(at);
        let date = Offset::UTC.to_datetime(at).date();
        Self { date, start: boundary(quarter(at)), end: boundary(quarter(at) + 1) }
    }

    pub fn contains(&self, at: Timestamp) -> bool {
        (self.start..self.end).contains(&at)
    }

    /// Counted from the one that the day starts in. Every zone's midnight falls on a quarter hour.
    pub fn quarter_of(&self, utc_date: Date, utc_quarter: u8) -> u8 {
        let midnight = Offset::UTC.to_timestamp(utc_date.into()).unwrap_or(self.start);
        let since_start = quarter(midnight) + i64::from(utc_quarter) - quarter(self.start);
        since_start.clamp(0, u8::MAX.into()) as u8
    }

    /// The first moment of a quarter hour that is in the day.
    pub fn start_of(&self, number: u8) -> Timestamp {
        let second = (quarter(self.start) + i64::from(number)) * QUARTER_HOUR_SECONDS;
        Timestamp::from_second(second).map_or(self.start, |time| time.max(self.start))
    }
}

fn quarter(time: Timestamp) -> i64 {
    time.as_second().div_euclid(QUARTER_HOUR_SECONDS)
}

fn span_in(zone: &TimeZone, dates: &RangeInclusive<Date>) -> Range<Timestamp> {
    let midnight = |date: Date| zone.to_timestamp(date.into()).unwrap_or(Timestamp::MAX);
    midnight(*dates.start())..midnight(dates.end().saturating_add(1.day()))
}

fn clip(span: Range<Timestamp>, era: &Range<Timestamp>) -> Range<Timestamp> {
    span.start.max(era.start)..span.end.min(era.end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ZONES: [&str; 6] = [
        "Pacific/Auckland",
        "America/Los_Angeles",
        "Asia/Kathmandu",
        "Europe/London",
        "America/Santiago",
        "UTC",
    ];

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_click_keeps_its_day_and_its_quarter_hour_whatever_changes_come_later(
            changes in prop::collection::vec((0..200_000_i64, prop::sample::select(&ZONES)), 0..4),
            first in 1_890_000_000..1_925_000_000_i64,
            offset in -100_000..700_000_i64,
        ) {
            let mut calendar = Calendar::default();
            let mut second = first;
            for (gap, zone) in changes {
                second += gap;
                let since = Timestamp::from_second(second).unwrap();
                let zone = TimeZone::get(zone).unwrap();
                calendar.changes.push(ZoneChange { since, zone });
            }
            let at = Timestamp::from_second(first + offset).unwrap();
            let day = calendar.day_of(at);
            prop_assert!(day.contains(at));

            let known = Calendar { changes: calendar.changes.iter().filter(|each| each.since <= at).cloned().collect() };
            prop_assert_eq!(Day { end: day.end, ..known.day_of(at) }, day);

            let utc = Offset::UTC.to_datetime(at);
            let begins = day.start_of(day.quarter_of(utc.date(), (utc.hour() * 4 + utc.minute() / 15) as u8));
            prop_assert!((0..QUARTER_HOUR_SECONDS).contains(&at.duration_since(begins).as_secs()));
        }
    }
}
