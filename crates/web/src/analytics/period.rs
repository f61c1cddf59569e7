use jiff::civil::Date;
use jiff::{SignedDuration, ToSpan};
use linnet_clicks::{Cut, DateRange};
use linnet_domain::Calendar;
use linnet_service::{RangeRequest, ReportRequest, ServiceError};

use crate::forms::Form;
use crate::reply::Failure;
use crate::request::{Fields, PageContext};

const PRESETS: [(i16, &str); 5] =
    [(1, "Today"), (7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "12 months")];

/// The days that a page reports on, and the picker that chooses them.
pub struct Period {
    pub range: DateRange,
    /// The picker's own dates. If they are wrong, the range is the default one.
    pub form: Form,
    pub path: String,
    /// What else the page's address says.
    pub kept: Fields,
    pub by_hour: bool,
    /// The first day whose single clicks are all still kept, if the range begins before it.
    pub clicks_kept_from: Option<Date>,
    today: Date,
}

pub struct Preset {
    pub label: &'static str,
    pub address: String,
    pub is_current: bool,
}

impl Period {
    pub fn new(
        context: &PageContext,
        path: String,
        kept: Fields,
        calendar: Calendar,
    ) -> Result<Self, Failure> {
        let query = &context.query;
        let now = context.service.now();
        let today = calendar.latest_date(now);
        let preset = PRESETS.iter().find(|(days, _)| days.to_string() == query.text("days"));
        let from =
            preset.map(|&(days, _)| first_day(today, days).to_string()).or(query.given("from"));
        let parse = |from: Option<&str>, to: Option<&str>| {
            DateRange::parse(from, to, &Cut::AsCounted, calendar.clone(), now)
                .map_err(ServiceError::from)
        };
        let (range, form) = match parse(from.as_deref(), query.given("to").as_deref()) {
            Ok(range) => {
                let dates = Fields::default().with("from", range.from()).with("to", range.to());
                (range, Form::of(dates))
            }
            Err(error) => (parse(None, None)?, Form::refused(query.clone(), error)?),
        };
        let by_hour = match query.text("by") {
            "" => range.from() == range.to(),
            unit => unit == "hour" && range.check_by_hour().is_ok(),
        };
        let oldest = now
            - SignedDuration::from_hours(
                24 * context.service.policy().settings.archive_retention.days(),
            );
        let clicks_kept_from = (range.span().start < oldest)
            .then(|| calendar.day_of(oldest).date.saturating_add(1.day()));
        Ok(Self { range, form, path, kept, by_hour, clicks_kept_from, today })
    }

    pub fn request(&self) -> ReportRequest {
        let [from, to] = [self.range.from(), self.range.to()].map(|date| Some(date.to_string()));
        ReportRequest {
            range: RangeRequest { from, to, cut: Cut::AsCounted },
            needs_hours: false,
            compares: true,
        }
    }

    /// The address of the same days by the other unit, if they are few enough.
    pub fn by_other_unit(&self) -> Option<String> {
        let query = self.same_days().with("by", if self.by_hour { "day" } else { "hour" });
        self.range.check_by_hour().is_ok().then(|| query.at(&self.path))
    }

    /// The time that every number on the page covers, in words.
    pub fn span_in_words(&self) -> String {
        let spans = self.range.calendar().spans_of(&(self.range.from()..=self.range.to()));
        let words = spans.iter().map(|(zone, span)| {
            let [start, end] = [span.start, span.end]
                .map(|time| zone.to_datetime(time).strftime("%b %-d, %Y, %H:%M"));
            format!("{start} to {end} in {}", zone.iana_name().unwrap_or("UTC"))
        });
        words.into_iter().collect::<Vec<_>>().join(", and then ")
    }

    pub fn presets(&self) -> [Preset; 5] {
        PRESETS.map(|(days, label)| Preset {
            label,
            address: self.kept.clone().with("days", days).at(&self.path),
            is_current: (self.range.from(), self.range.to())
                == (first_day(self.today, days), self.today),
        })
    }

    pub fn label(&self) -> String {
        let from = self.range.from();
        let to = self.range.to();
        let start = from.strftime(if from.year() == to.year() { "%b %-d" } else { "%b %-d, %Y" });
        format!("{start} – {}", to.strftime("%b %-d, %Y"))
    }

    /// The address of one of the page's files, for the same days.
    pub fn download(&self, file: &str) -> String {
        self.same_days().at(&format!("{}/{file}", self.path))
    }

    pub fn same_days(&self) -> Fields {
        self.kept.clone().with("from", self.range.from()).with("to", self.range.to())
    }
}

fn first_day(today: Date, days: i16) -> Date {
    today.saturating_sub((days - 1).days())
}
