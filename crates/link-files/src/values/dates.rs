//! Times, as shorteners and spreadsheets write them.

use std::str::FromStr;
use std::sync::LazyLock;

use jiff::civil::{Date, Time, date};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};

use crate::values::is_nothing;

/// A date, then perhaps a time of day, then perhaps a zone.
static PARTS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^(?<date>.+?)
        (?: (?:T|,?\s+(?:at\s+)?) (?<hour>[0-9]{1,2}) : (?<minute>[0-9]{2}) (?: :(?<second>[0-9]{2}) (?:[.,](?<fraction>[0-9]{1,9}))? )?
            \s* (?:(?<half>[ap])\.?m\.?)?
            \s* (?<utc>Z|UTC|GMT)? \s* (?: (?<sign>[+-]) (?<hours>[0-9]{1,2}) :? (?<minutes>[0-9]{2})? )? (?:\s+UTC)?
        )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Spreadsheets count days from here.
const DAY_ZERO: Date = date(1899, 12, 30);

/// What a file's times leave unsaid.
#[derive(Clone)]
pub struct Dates {
    /// For a time without an offset.
    pub zone: TimeZone,
    pub order: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    #[error(
        "could be day-first or month-first; settle it with --dates day-first or --dates month-first"
    )]
    Ambiguous,
    #[error("is not a date in a known form, such as 2030-01-31 14:00")]
    Unknown,
}

impl Default for Dates {
    fn default() -> Self {
        Self { zone: TimeZone::UTC, order: None }
    }
}

impl DateOrder {
    /// A quick test, which lets through every date whose day and month are numbers before its year.
    pub(crate) fn matters_for(text: &str) -> bool {
        text.split(|each: char| !each.is_ascii_digit())
            .find(|digits| !digits.is_empty())
            .is_some_and(|digits| digits.len() <= 2)
    }

    /// The one order in which the text is a date.
    pub(crate) fn proven_by(text: &str) -> Option<Self> {
        let fits = |text: &str, order| {
            Dates { order: Some(order), ..Dates::default() }.parse(text).is_ok()
        };
        let [day, month] = [Self::DayFirst, Self::MonthFirst].map(|order| fits(text, order));
        // In 25/01/02, the year may be either end.
        let may_begin_with_year = fits(&format!("20{text}"), Self::DayFirst) && !text.contains('.');
        (day != month && !may_begin_with_year).then_some(if day {
            Self::DayFirst
        } else {
            Self::MonthFirst
        })
    }
}

impl FromStr for DateOrder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "day-first" => Ok(Self::DayFirst),
            "month-first" => Ok(Self::MonthFirst),
            _ => Err("must be day-first or month-first"),
        }
    }
}

impl Dates {
    /// `None` for the ways to say that there is no date. A date alone is the start of its day.
    pub fn parse(&self, text: &str) -> Result<Option<Timestamp>, DateError> {
        if is_nothing(text) || matches!(text, "0" | "0.0") || text.starts_with("0000-00-00") {
            return Ok(None);
        }
        if let Some(time) = text.parse().ok().or_else(|| self.read_number(text)) {
            return Ok(Some(time));
        }
        let parts = PARTS.captures(text).ok_or(DateError::Unknown)?;
        let date = self.read_date(&parts["date"])?;
        let time = time_of_day(&parts).zip(self.zone_of(&parts));
        time.and_then(|(time, zone)| zone.to_timestamp(date.to_datetime(time)).ok())
            .map(Some)
            .ok_or(DateError::Unknown)
    }

    /// Each kind has a length of its own, for any date since the web began.
    fn read_number(&self, text: &str) -> Option<Timestamp> {
        let number: f64 = text.replace(',', ".").parse().ok()?;
        match text.find(|each: char| !each.is_ascii_digit()).unwrap_or(text.len()) {
            5 => {
                let since_zero =
                    SignedDuration::try_from_secs_f64((number * 86_400.0).round()).ok()?;
                self.zone.to_timestamp(DAY_ZERO.at(0, 0, 0, 0).checked_add(since_zero).ok()?).ok()
            }
            8 => self.zone.to_timestamp(Date::strptime("%Y%m%d", text).ok()?.into()).ok(),
            9 | 10 => Timestamp::from_millisecond((number * 1000.0).round() as i64).ok(),
            12 | 13 => Timestamp::from_millisecond(number as i64).ok(),
            _ => None,
        }
    }

    fn read_date(&self, text: &str) -> Result<Date, DateError> {
        let text = text.to_lowercase();
        let mut words: Vec<_> = text
            .split([' ', '\u{a0}', ',', '-', '/', '.'])
            .filter(|word| !word.is_empty())
            .collect();
        words.retain(|word| place_among(&WEEKDAYS, word).is_none());
        let [first, second, third] = words[..] else { return Err(DateError::Unknown) };
        let (year, month, day) = if first.len() == 4 && number(first).is_some() {
            (first, second, third)
        } else if place_among(&MONTHS, first).is_some() {
            (third, first, second)
        } else if place_among(&MONTHS, second).is_some() {
            (third, second, first)
        } else {
            match self.order_of([first, second, third], text.contains('.'))? {
                DateOrder::DayFirst => (third, second, first),
                DateOrder::MonthFirst => (third, first, second),
            }
        };
        let date = || {
            let year = match year.len() {
                2 => 2000 + number(year)?,
                4 => number(year)?,
                _ => return None,
            };
            let month = place_among(&MONTHS, month).or_else(|| number(month))?;
            let day = number(
                ["st", "nd", "rd", "th"]
                    .iter()
                    .find_map(|end| day.strip_suffix(end))
                    .unwrap_or(day),
            )?;
            Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        date().ok_or(DateError::Unknown)
    }

    fn order_of(
        &self,
        [first, second, year]: [&str; 3],
        is_dotted: bool,
    ) -> Result<DateOrder, DateError> {
        let (first, second) = number(first).zip(number(second)).ok_or(DateError::Unknown)?;
        match self.order {
            Some(order) => Ok(order),
            // Wherever dates are written with dots, the day comes first.
            None if is_dotted && second <= 12 => Ok(DateOrder::DayFirst),
            // In 25/01/02, the year may be either end.
            None if is_dotted || year.len() != 4 => Err(DateError::Ambiguous),
            None if first > 12 || first == second => Ok(DateOrder::DayFirst),
            None if second > 12 => Ok(DateOrder::MonthFirst),
            None => Err(DateError::Ambiguous),
        }
    }

    fn zone_of(&self, parts: &Captures<'_>) -> Option<TimeZone> {
        let Some(sign) = parts.name("sign") else {
            return Some(parts.name("utc").map_or_else(|| self.zone.clone(), |_| TimeZone::UTC));
        };
        let seconds =
            3600 * i32::from(part(parts, "hours")) + 60 * i32::from(part(parts, "minutes"));
        Offset::from_seconds(if sign.as_str() == "-" { -seconds } else { seconds })
            .ok()
            .map(TimeZone::fixed)
    }
}

fn time_of_day(parts: &Captures<'_>) -> Option<Time> {
    let hour = match (part(parts, "hour"), parts.name("half")) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => {
            hour % 12 + if half.as_str().eq_ignore_ascii_case("p") { 12 } else { 0 }
        }
        _ => return None,
    };
    let nanoseconds =
        format!("{:0<9}", parts.name("fraction").map_or("", |fraction| fraction.as_str()));
    Time::new(hour, part(parts, "minute"), part(parts, "second"), nanoseconds.parse().ok()?).ok()
}

fn part(parts: &Captures<'_>, name: &str) -> i8 {
    parts.name(name).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0)
}

fn number(word: &str) -> Option<i16> {
    word.parse().ok()
}

/// Counted from 1. A name may be cut to three letters or more.
fn place_among(names: &[&str], word: &str) -> Option<i16> {
    (1..)
        .zip(names)
        .find(|(_, name)| word.len() >= 3 && name.starts_with(word))
        .map(|(place, _)| place)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str, order: Option<DateOrder>) -> Result<String, DateError> {
        let dates = Dates { zone: TimeZone::get("Europe/Berlin").unwrap(), order };
        Ok(dates.parse(text)?.unwrap().to_string())
    }

    #[test]
    fn one_time_is_read_in_every_spelling() {
        for text in [
            "2025-03-14T13:30:00Z",
            "2025-03-14T13:30:00+0000",
            "2025-03-14 13:30:00 +0000 UTC",
            "2025-03-14 08:30 -05:00",
            "2025-03-14 14:30:00",
            "2025/3/14 14:30",
            "14.03.2025 14:30",
            "14.3.25 14:30",
            "14/03/2025 14:30",
            "3/14/2025 2:30 PM",
            "3/14/2025, 2:30:00\u{202f}pm",
            "March 14th, 2025 at 2:30 p.m.",
            "14-Mar-25 14:30",
            "Fri, 14 Mar 2025 13:30:00 GMT",
            "Fri Mar 14 2025 14:30:00 GMT+0100",
            "1741959000",
            "1741959000000",
            "45730.6041666667",
            "45730,60416667",
        ] {
            assert_eq!(read(text, None).as_deref(), Ok("2025-03-14T13:30:00Z"), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_needs_its_order() {
        for text in ["01/02/2025", "1-2-2025 10:00", "25/01/02", "12.25.2024"] {
            assert_eq!(read(text, None), Err(DateError::Ambiguous), "{text}");
        }
        assert_eq!(read("01/02/2025", Some(DateOrder::DayFirst)).unwrap(), "2025-01-31T23:00:00Z");
        assert_eq!(
            read("01/02/2025", Some(DateOrder::MonthFirst)).unwrap(),
            "2025-01-01T23:00:00Z"
        );
    }

    #[test]
    fn an_impossible_or_unclear_time_is_refused() {
        for text in [
            "2025-02-30",
            "2025-03-14 25:00",
            "2025-03-14 10:00 CST",
            "3/14/2025 13:00 PM",
            "2025",
            "1.74E+09",
            "soon",
        ] {
            assert_eq!(read(text, None), Err(DateError::Unknown), "{text}");
        }
        assert_eq!(read("14/03/2025", Some(DateOrder::MonthFirst)), Err(DateError::Unknown));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_date_is_read_rightly_or_called_ambiguous(
            minutes in 16_000_000..40_000_000_i64,
            form in prop::sample::select(&["%m/%d/%Y %I:%M %p", "%-d/%-m/%Y %H:%M", "%d.%m.%y %H:%M", "%b %-d, %Y %H:%M", "%y/%m/%d %H:%M"]),
        ) {
            let time = Timestamp::from_second(60 * minutes).unwrap();
            let read = Dates::default().parse(&time.strftime(form).to_string());
            prop_assert!(read == Ok(Some(time)) || read == Err(DateError::Ambiguous), "{:?}", read);
        }
    }
}
