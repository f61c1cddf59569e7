use std::ops::{Range, RangeInclusive};

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};
use linnet_domain::{Calendar, Day};

use crate::quarter_hours;

const DEFAULT_DAYS: i64 = 30;
const MAX_DAYS: i64 = 366;
const MAX_DAYS_BY_HOUR: i64 = 7;
const YEARS: RangeInclusive<i16> = 1970..=9000;

/// The calendar days that a report covers.
#[derive(Clone, Debug)]
pub struct DateRange {
    from: Date,
    to: Date,
    /// The time zones in which the summaries' days were counted.
    counted: Calendar,
    /// The time zone that the caller asked for, if it is another.
    asked: Option<Calendar>,
    span: Range<Timestamp>,
}

/// Where a report's days begin and end.
#[derive(Clone, Debug)]
pub enum Cut {
    /// At midnight in this zone, or by default in the workspace's. Only the numbers of clicks and bots
    /// can be recomputed for another zone.
    Zone(Option<String>),
    /// As each day was counted, so that every number covers the same time.
    AsCounted,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum RangeError {
    #[error("{parameter} must be a date such as 2030-01-31, from 1970 on, not {text:?}")]
    Date { parameter: &'static str, text: String },
    #[error("tz must be an IANA time zone such as Europe/Berlin, not {0:?}")]
    Zone(String),
    #[error("from ({from}) is after to ({to})")]
    Backwards { from: Date, to: Date },
    #[error("from and to span {0} days; a report covers at most {MAX_DAYS}")]
    TooLong(i64),
    #[error("from and to span {0} days; interval=hour covers at most {MAX_DAYS_BY_HOUR}")]
    TooLongByHour(i64),
}

impl RangeError {
    /// The one that is at fault, as the API names it.
    pub fn field(&self) -> &'static str {
        match self {
            Self::Date { parameter, .. } => parameter,
            Self::Zone(_) => "tz",
            Self::Backwards { .. } | Self::TooLong(_) | Self::TooLongByHour(_) => "from",
        }
    }
}

impl DateRange {
    /// Both dates are inclusive. By default the range is the last 30 days.
    pub fn parse(
        from: Option<&str>,
        to: Option<&str>,
        cut: &Cut,
        counted: Calendar,
        now: Timestamp,
    ) -> Result<Self, RangeError> {
        let asked = match cut {
            Cut::Zone(name) => {
                Some(Calendar::in_zone(name.as_deref().map_or(Ok(counted.zone()), parse_zone)?))
            }
            Cut::AsCounted => None,
        };
        let today = asked.as_ref().unwrap_or(&counted).latest_date(now);
        let to = to.map_or(Ok(today), |text| parse_date("to", text))?;
        let month_before = to.saturating_sub((DEFAULT_DAYS - 1).days());
        let from = from.map_or(Ok(month_before), |text| parse_date("from", text))?;
        let range = Self::new(from, to, counted, asked);
        match range.days() {
            ..=0 => Err(RangeError::Backwards { from, to }),
            1..=MAX_DAYS => Ok(range),
            days => Err(RangeError::TooLong(days)),
        }
    }

    fn new(from: Date, to: Date, counted: Calendar, asked: Option<Calendar>) -> Self {
        let spans = asked.as_ref().unwrap_or(&counted).spans_of(&(from..=to));
        let ends =
            spans.first().zip(spans.last()).map(|((_, first), (_, last))| first.start..last.end);
        let nothing = Day::utc(from).start;
        Self { from, to, counted, asked, span: ends.unwrap_or(nothing..nothing) }
    }

    pub fn from(&self) -> Date {
        self.from
    }

    pub fn to(&self) -> Date {
        self.to
    }

    /// As many days again, just before.
    pub fn previous(&self) -> Self {
        let [from, to] = [self.from, self.to].map(|date| date.saturating_sub(self.days().days()));
        Self::new(from, to, self.counted.clone(), self.asked.clone())
    }

    /// Fails if it is too long to be told by the hour.
    pub fn check_by_hour(&self) -> Result<(), RangeError> {
        if self.days() > MAX_DAYS_BY_HOUR {
            Err(RangeError::TooLongByHour(self.days()))
        } else {
            Ok(())
        }
    }

    pub fn calendar(&self) -> &Calendar {
        self.asked.as_ref().unwrap_or(&self.counted)
    }

    pub fn zone_name(&self) -> String {
        self.calendar().zone_name()
    }

    /// From its first moment to its end.
    pub fn span(&self) -> &Range<Timestamp> {
        &self.span
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.span.contains(&time)
            && (self.asked.is_some() || self.has(self.counted.day_of(time).date))
    }

    /// The UTC days that overlap the range.
    pub fn utc_days(&self) -> RangeInclusive<Date> {
        quarter_hours::containing(self.span.start).0
            ..=quarter_hours::containing(self.last_moment()).0
    }

    /// The workspace's days that overlap the range.
    pub fn counted_days(&self) -> RangeInclusive<Date> {
        self.counted.day_of(self.span.start).date..=self.counted.day_of(self.last_moment()).date
    }

    /// The dates of the summaries that a report may need. No zone's date is more than a day from UTC's.
    pub fn summary_dates(&self) -> RangeInclusive<Date> {
        let (first, last) = self.utc_days().into_inner();
        match self.asked {
            Some(_) => first.saturating_sub(1.day())..=last.saturating_add(1.day()),
            None => self.from..=self.to,
        }
    }

    /// Whether the summaries of a day belong in the report.
    pub(crate) fn takes(&self, day: Day) -> bool {
        let Day { date, start, end } = self.counted.cut_short(day);
        if self.asked.is_some() {
            start < self.span.end && self.span.start < end
        } else {
            self.has(date)
        }
    }

    /// Whether a day lies within the report's day of the same date.
    pub(crate) fn fits(&self, day: Day) -> bool {
        let Day { date, start, end } = self.counted.cut_short(day);
        let own = self.asked.as_ref().map(|asked| asked.day_of(start));
        own.is_none_or(|own| own.date == date && end <= own.end)
    }

    /// The report's date for a moment of a summary's day.
    pub(crate) fn date_of(&self, day: Day, time: Timestamp) -> Date {
        self.asked.as_ref().map_or(day.date, |asked| asked.day_of(time).date)
    }

    pub fn was_counted_in_utc(&self) -> bool {
        self.counted.changes.is_empty()
    }

    pub(crate) fn is_in_counted_zone(&self) -> bool {
        self.zone_name() == self.counted.zone_name()
    }

    pub(crate) fn dates(&self) -> impl Iterator<Item = Date> {
        self.from.series(1.day()).take_while(|date| *date <= self.to)
    }

    fn days(&self) -> i64 {
        self.to.duration_since(self.from).as_hours() / 24 + 1
    }

    fn has(&self, date: Date) -> bool {
        (self.from..=self.to).contains(&date)
    }

    fn last_moment(&self) -> Timestamp {
        self.span.end.checked_sub(SignedDuration::from_secs(1)).unwrap_or(self.span.end)
    }
}

pub fn parse_zone(name: &str) -> Result<TimeZone, RangeError> {
    let zone = TimeZone::get(name).ok().filter(|zone| !zone.is_unknown());
    zone.ok_or_else(|| RangeError::Zone(name.to_owned()))
}

/// Refuses a time of day, which would otherwise be dropped in silence.
fn parse_date(parameter: &'static str, text: &str) -> Result<Date, RangeError> {
    let date = Date::strptime("%Y-%m-%d", text).ok().filter(|date| YEARS.contains(&date.year()));
    date.ok_or_else(|| RangeError::Date { parameter, text: text.to_owned() })
}
