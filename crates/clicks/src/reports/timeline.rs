use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Day, Summary};

use crate::DateRange;

const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// Clicks and bots on every date of a range. They are cut from quarter hours, and so are exact in any zone.
#[derive(Debug)]
pub struct Timeline {
    pub range: DateRange,
    pub days: BTreeMap<Date, Counts>,
    /// By their starts. Empty unless the range is short enough.
    pub hours: BTreeMap<Timestamp, Counts>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub clicks: u64,
    pub bots: u64,
}

impl Timeline {
    pub fn new(range: DateRange) -> Self {
        let span = range.span().clone();
        let hours = std::iter::successors(Some(span.start), |start| start.checked_add(HOUR).ok());
        let hours = hours.take_while(|start| *start < span.end && range.check_by_hour().is_ok());
        Self {
            days: range.dates().map(|date| (date, Counts::default())).collect(),
            hours: hours.map(|start| (start, Counts::default())).collect(),
            range,
        }
    }

    /// Returns their date, unless the time is outside the range.
    pub fn add(&mut self, time: Timestamp, added: Counts) -> Option<Date> {
        let date = self.range.date_of(time);
        let day = self.days.get_mut(&date)?;
        let hour = self.hours.range_mut(..=time).next_back().map(|(_, hour)| hour);
        for counts in hour.into_iter().chain([day]) {
            counts.clicks += added.clicks;
            counts.bots += added.bots;
        }
        Some(date)
    }

    pub fn add_summary(&mut self, day: Day, summary: &Summary) {
        Counts::by_quarter(day, summary).for_each(|(time, counts)| _ = self.add(time, counts));
    }

    pub fn clicks(&self) -> u64 {
        self.days.values().map(|day| day.clicks).sum()
    }

    pub fn bots(&self) -> u64 {
        self.days.values().map(|day| day.bots).sum()
    }
}

impl Counts {
    /// With the first moment of each quarter hour. People come first, and then bots.
    pub(crate) fn by_quarter(
        day: Day,
        summary: &Summary,
    ) -> impl Iterator<Item = (Timestamp, Self)> {
        let people =
            summary.clicks_by_quarter.iter().map(|(&at, &clicks)| (at, Self { clicks, bots: 0 }));
        let bots =
            summary.bots_by_quarter.iter().map(|(&at, &bots)| (at, Self { clicks: 0, bots }));
        people.chain(bots).map(move |(quarter, counts)| (day.start_of(quarter), counts))
    }
}
