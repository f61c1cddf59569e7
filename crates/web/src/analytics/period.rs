use std::ops::RangeInclusive;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use linnet_clicks::{DateRange, NamedPeriod};
use linnet_service::{RangeRequest, ReportRequest, ServiceError};

use crate::forms::Form;
use crate::reply::Failure;
use crate::request::{Fields, PageContext};

const PRESETS: [(Preset, &str); 7] = [
    (Preset::Days(1), "Today"),
    (Preset::Days(7), "7 days"),
    (Preset::Named(NamedPeriod::LastWeek), "Last week"),
    (Preset::Days(30), "30 days"),
    (Preset::Named(NamedPeriod::LastMonth), "Last month"),
    (Preset::Days(90), "90 days"),
    (Preset::Days(365), "12 months"),
];

/// The days that a page reports on, and the picker that chooses them.
pub struct Period {
    pub range: DateRange,
    /// The picker's own dates. If they are wrong, the range is the default one.
    pub form: Form,
    pub path: String,
    /// The part of the page's address that says whose report it is.
    pub subject: Fields,
    pub filters: Fields,
    /// The days as the address gives them, so that "7 days" is still that tomorrow.
    pub days: Fields,
    pub by_hour: bool,
    pub is_exact: bool,
    /// The first day whose single clicks are all still kept, if the range begins before it.
    pub clicks_kept_from: Option<Date>,
    today: Date,
}

pub struct Choice {
    pub label: &'static str,
    pub address: String,
    pub is_current: bool,
}

#[derive(Clone, Copy)]
enum Preset {
    /// Up to today.
    Days(i16),
    Named(NamedPeriod),
}

impl Period {
    pub fn new(
        context: &PageContext,
        path: String,
        subject: Fields,
        filters: Fields,
        zone: TimeZone,
    ) -> Result<Self, Failure> {
        let query = &context.query;
        let now = context.service.now();
        let today = zone.to_datetime(now).date();
        let mut days = query.only(&["days", "period", "from", "to"]);
        let asked = match PRESETS.iter().find(|(preset, _)| preset.query().pairs() == days.pairs())
        {
            Some((preset, _)) => request_for(preset.dates(today)),
            None => RangeRequest {
                from: days.given("from"),
                to: days.given("to"),
                period: days.given("period"),
                tz: None,
            },
        };
        let parse = |asked| DateRange::parse(asked, zone.clone(), now).map_err(ServiceError::from);
        let default = RangeRequest::default();
        let (range, form) = match parse(&asked) {
            Ok(range) => {
                let dates = Fields::default().with("from", range.from()).with("to", range.to());
                (range, Form::of(dates))
            }
            Err(error) => {
                days = Fields::default();
                (parse(&default)?, Form::refused(query.only(&["from", "to"]), error)?)
            }
        };
        let by_hour = match query.text("by") {
            "" => range.from() == range.to(),
            unit => unit == "hour" && range.check_by_hour().is_ok(),
        };
        let kept = range.first_day_from(context.service.analytics().clicks_kept_since());
        let clicks_kept_from = kept.map(|(date, _)| date);
        Ok(Self {
            range,
            form,
            path,
            subject,
            filters,
            days,
            by_hour,
            is_exact: query.has("exact"),
            clicks_kept_from,
            today,
        })
    }

    pub fn request(&self) -> ReportRequest {
        ReportRequest {
            range: request_for(self.range.from()..=self.range.to()),
            filters: self.filters.pairs().to_vec(),
            needs_hours: false,
            compares: true,
            has_outcomes: true,
            exact: self.is_exact,
        }
    }

    /// What the page's address has, apart from the days.
    pub fn kept(&self) -> Fields {
        self.subject.clone().and(&self.filters)
    }

    pub fn with_filters(&self, filters: &Fields) -> String {
        self.subject.clone().and(&self.days).and(filters).at(&self.path)
    }

    /// The address of the same days by the other unit, if they are few enough.
    pub fn by_other_unit(&self) -> Option<String> {
        let query = self.same_days().with("by", if self.by_hour { "day" } else { "hour" });
        self.range.check_by_hour().is_ok().then(|| query.at(&self.path))
    }

    pub fn choices(&self) -> [Choice; 7] {
        let current =
            PRESETS.iter().rposition(|(preset, _)| preset.query().pairs() == self.days.pairs());
        let dates = self.range.from()..=self.range.to();
        let current =
            current.or(PRESETS.iter().position(|(preset, _)| preset.dates(self.today) == dates));
        std::array::from_fn(|index| Choice {
            label: PRESETS[index].1,
            address: self.kept().and(&PRESETS[index].0.query()).at(&self.path),
            is_current: current == Some(index),
        })
    }

    pub fn label(&self) -> String {
        let from = self.range.from();
        let to = self.range.to();
        let start = from.strftime(if from.year() == to.year() { "%b %-d" } else { "%b %-d, %Y" });
        format!("{start} – {}", to.strftime("%b %-d, %Y"))
    }

    /// The address of one of the page's files, for the same days and filters.
    pub fn download(&self, file: &str) -> String {
        self.same_days()
            .with_all("exact", self.is_exact.then_some("on"))
            .at(&format!("{}/{file}", self.path))
    }

    pub fn same_days(&self) -> Fields {
        self.kept().with("from", self.range.from()).with("to", self.range.to())
    }
}

impl Preset {
    fn query(self) -> Fields {
        match self {
            Self::Days(days) => Fields::default().with("days", days),
            Self::Named(period) => Fields::default().with("period", period.into_str()),
        }
    }

    fn dates(self, today: Date) -> RangeInclusive<Date> {
        match self {
            Self::Days(days) => today.saturating_sub((days - 1).days())..=today,
            Self::Named(period) => period.dates(today),
        }
    }
}

fn request_for(dates: RangeInclusive<Date>) -> RangeRequest {
    let [from, to] = [dates.start(), dates.end()].map(|date| Some(date.to_string()));
    RangeRequest { from, to, ..RangeRequest::default() }
}
