//! Times and ranges, as they are typed.

use std::str::FromStr;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use linnet_link_files::Dates;
use linnet_wire::Patch;

/// `30d`, `12h`, a date, a time or `never`.
#[derive(Clone, Copy, PartialEq)]
pub struct TimeArgument {
    time: Option<Timestamp>,
    /// The server counts these by its own clock, as it does its cap on anonymous links.
    days: Option<u32>,
}

/// As [`TimeArgument`], but a span goes back from now.
#[derive(Clone, Copy, PartialEq)]
pub struct PastTime(pub Timestamp);

#[derive(clap::Args)]
pub struct Range {
    /// The first day, such as 2030-01-31 [default: 30 days up to --to]
    #[arg(long, value_name = "DATE")]
    from: Option<Date>,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE")]
    to: Option<Date>,
    /// In place of --from and --to. A week runs from Monday to Sunday
    #[arg(long, value_parser = ["last-week", "last-month"], conflicts_with_all = ["from", "to"])]
    period: Option<String>,
    /// The time zone in which days begin, such as Europe/Berlin [default: the workspace's]
    #[arg(long, value_name = "ZONE")]
    tz: Option<String>,
}

impl TimeArgument {
    /// `None` is never.
    pub fn time(self) -> Option<String> {
        self.time.map(|time| time.to_string())
    }

    /// As a request's `ttl_days`, which leaves no need for [`Self::as_expires_at`].
    pub fn as_ttl_days(self) -> Option<i64> {
        self.days.map(i64::from)
    }

    pub fn as_expires_at(self) -> Patch<String> {
        if self.days.is_some() { Patch::Keep } else { self.time().into() }
    }
}

impl FromStr for TimeArgument {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "never" {
            return Ok(Self { time: None, days: None });
        }
        let time = match text.parse::<Span>() {
            Ok(span) => {
                let later = Timestamp::now().to_zoned_datetime(TimeZone::UTC).checked_add(span);
                later.ok().map(|time| time.timestamp())
            }
            // A bare number is more likely a span without its unit than a spreadsheet's date.
            Err(_) if text.parse::<f64>().is_ok() => None,
            Err(_) => Dates::default().parse(text).ok().flatten(),
        };
        let time = time.ok_or("must be like 30d, 12h, 2030-01-31 or 2030-01-31T14:00+01:00")?;
        Ok(Self {
            time: Some(time),
            days: text.strip_suffix('d').and_then(|days| days.parse().ok()),
        })
    }
}

impl FromStr for PastTime {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let back = text
            .parse::<Span>()
            .map_or_else(|_| text.to_owned(), |span| span.abs().negate().to_string());
        back.parse::<TimeArgument>()?.time.map(Self).ok_or("must be a time")
    }
}

impl Range {
    /// `from`, `to`, `period` and `tz`.
    pub fn into_query(self) -> [Option<String>; 4] {
        let [from, to] = [self.from, self.to].map(|day| day.map(|day| day.to_string()));
        [from, to, self.period.map(|name| name.replace('-', "_")), self.tz]
    }
}
