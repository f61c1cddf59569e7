use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Day, QuarterHours, Summary};

use crate::DateRange;

const HOUR: SignedDuration = SignedDuration::from_hours(1);

/// Clicks and bots on every date of a range.
#[derive(Debug)]
pub struct Timeline {
    pub range: DateRange,
    pub days: BTreeMap<Date, Counts>,
    /// By their starts. Empty unless the range is short enough.
    pub hours: BTreeMap<Timestamp, Counts>,
}

#[derive(Debug, Default)]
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

    pub fn add(&mut self, day: Day, summary: &Summary) {
        self.spread(day, &summary.clicks_by_quarter, |counts| &mut counts.clicks);
        self.spread(day, &summary.bots_by_quarter, |counts| &mut counts.bots);
    }

    pub fn clicks(&self) -> u64 {
        self.days.values().map(|day| day.clicks).sum()
    }

    pub fn bots(&self) -> u64 {
        self.days.values().map(|day| day.bots).sum()
    }

    fn spread(&mut self, day: Day, quarters: &QuarterHours, counter: fn(&mut Counts) -> &mut u64) {
        for (&quarter, count) in quarters {
            let time = day.start_of(quarter);
            let Some(of_day) = self.days.get_mut(&self.range.date_of(day, time)) else { continue };
            *counter(of_day) += count;
            // A day that was counted in another zone may begin before the first hour.
            if let Some((_, hour)) =
                self.hours.range_mut(..=time.max(self.range.span().start)).next_back()
            {
                *counter(hour) += count;
            }
        }
    }
}
