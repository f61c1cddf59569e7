use jiff::ToSpan;
use jiff::civil::Date;
use linnet_clicks::DateRange;
use linnet_service::{RangeRequest, ServiceError};

use crate::forms::form::Form;
use crate::reply::failure::Failure;
use crate::request::context::PageContext;
use crate::request::fields::Fields;

const PRESETS: [(i16, &str); 4] =
    [(7, "7 days"), (30, "30 days"), (90, "90 days"), (365, "12 months")];

/// The days that a page reports on, and the picker that chooses them.
pub struct Period {
    pub range: DateRange,
    /// The picker's own dates. If they are wrong, the range is the default one.
    pub form: Form,
    pub path: String,
    /// What else the page's address says.
    pub kept: Fields,
    today: Date,
}

pub struct Preset {
    pub label: &'static str,
    pub address: String,
    pub is_current: bool,
}

impl Period {
    pub fn new(context: &PageContext, path: String, kept: Fields) -> Result<Self, Failure> {
        let (query, today) = (&context.query, context.time.today());
        let preset = PRESETS.iter().find(|(days, _)| days.to_string() == query.text("days"));
        let from =
            preset.map(|&(days, _)| first_day(today, days).to_string()).or(query.given("from"));
        let parse = |from: Option<&str>, to: Option<&str>| {
            DateRange::parse(from, to, Some(context.time.zone_name()), context.service.now())
                .map_err(ServiceError::from)
        };
        let (range, form) = match parse(from.as_deref(), query.given("to").as_deref()) {
            Ok(range) => {
                let dates = Fields::default().with("from", range.from()).with("to", range.to());
                (range, Form::of(dates))
            }
            Err(error) => (parse(None, None)?, Form::refused(query.clone(), error)?),
        };
        Ok(Self { range, form, path, kept, today })
    }

    pub fn request(&self) -> RangeRequest {
        RangeRequest {
            from: Some(self.range.from().to_string()),
            to: Some(self.range.to().to_string()),
            zone: Some(self.range.zone_name().to_owned()),
        }
    }

    pub fn presets(&self) -> [Preset; 4] {
        PRESETS.map(|(days, label)| Preset {
            label,
            address: self.kept.clone().with("days", days).at(&self.path),
            is_current: (self.range.from(), self.range.to())
                == (first_day(self.today, days), self.today),
        })
    }

    pub fn label(&self) -> String {
        let (from, to) = (self.range.from(), self.range.to());
        let start = from.strftime(if from.year() == to.year() { "%b %-d" } else { "%b %-d, %Y" });
        format!("{start} – {}", to.strftime("%b %-d, %Y"))
    }

    /// The address of one of the page's files, for the same days.
    pub fn download(&self, file: &str) -> String {
        let query = self.kept.clone().with("from", self.range.from()).with("to", self.range.to());
        query.at(&format!("{}/{file}", self.path))
    }
}

fn first_day(today: Date, days: i16) -> Date {
    today.saturating_sub((days - 1).days())
}
