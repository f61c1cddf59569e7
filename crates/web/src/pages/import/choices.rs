//! The import form's options. Each is one of the command's flags.

use std::str::FromStr;

use jiff::tz::TimeZone;
use linnet_domain::Host;
use linnet_link_files::{Dates, Encoding, ReadOptions};

use crate::request::Fields;

#[rustfmt::skip]
pub const NAMES: [&str; 11] = [
    "domain", "update", "lift_restrictions", "unrestricted", "forward_query", "tz", "dates", "encoding", "table", "domain_id", "whole_lines",
];

pub struct Choices {
    pub domain: Option<Host>,
    pub update: bool,
    pub lift_restrictions: bool,
    pub reading: ReadOptions,
}

/// A field's name, and what is wrong with it.
pub type Fault = (&'static str, String);

impl Choices {
    pub fn read(fields: &Fields) -> Result<Self, Fault> {
        let domain: Option<Host> = lines(fields, "domain")?.pop();
        let zone = fields.given("tz").map_or(Ok(TimeZone::UTC), |name| TimeZone::get(&name));
        let encoding = fields.given("encoding").map(|label| {
            Encoding::for_label_no_replacement(label.as_bytes()).ok_or((
                "encoding",
                "this is not a known encoding, such as windows-1252".to_owned(),
            ))
        });
        let reading = ReadOptions {
            encoding: encoding.transpose()?,
            dates: Dates {
                zone: zone.map_err(|_| {
                    ("tz", "this is not a time zone, such as Europe/Berlin".to_owned())
                })?,
                order: lines(fields, "dates")?.pop(),
            },
            whole_lines: fields.has("whole_lines"),
            table: fields.given("table"),
            domain_ids: lines(fields, "domain_id")?,
            has_one_domain: domain.is_some(),
            forward_query: fields.has("forward_query"),
            unrestricted: fields.has("unrestricted"),
            ..ReadOptions::default()
        };
        Ok(Self {
            domain,
            update: fields.has("update"),
            lift_restrictions: fields.has("lift_restrictions"),
            reading,
        })
    }
}

/// The form's options and its pickers.
pub fn among(fields: &Fields) -> Fields {
    let picks = fields.pairs().iter().filter(|(name, _)| name.starts_with(super::pickers::PREFIX));
    picks.fold(fields.only(&NAMES), |all, (name, value)| all.with(name, value))
}

/// People copy a value from a message, with its quotes.
fn lines<T: FromStr<Err: ToString>>(fields: &Fields, name: &'static str) -> Result<Vec<T>, Fault> {
    let filled = fields.text(name).lines().map(str::trim).filter(|line| !line.is_empty());
    let parse = |line: &str| {
        line.replace('"', "")
            .parse()
            .map_err(|error: T::Err| (name, format!("{line} {}", error.to_string())))
    };
    filled.map(parse).collect()
}
