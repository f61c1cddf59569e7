//! The stored forms of a conversion's receipt and of a tally.

use jiff::Timestamp;
use jiff::tz::Offset;
use linnet_domain::{
    Attribution, Campaign, Conversion, ConversionKind, ConversionName, Currency, Day, Secret, Tag,
    VariantName,
};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Attributes, Change, Condition, Item, Key};
use crate::links::link_item::{domain_name, link_key};
use crate::{Result, StoreError};

/// Before the number of a quarter hour, these name its count and its sum.
const COUNT_AT: &str = "n";
const SUM_AT: &str = "s";
const QUARTER_HOUR_SECONDS: i64 = 15 * 60;

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
pub struct ReceiptItem {
    domain: String,
    code: String,
    name: String,
    currency: Option<String>,
    variant: Option<String>,
    value: Option<u64>,
    at: i64,
}

#[derive(Deserialize)]
pub struct TallyItem {
    pub line: Line,
    pub count: u64,
    pub sum: u64,
}

#[derive(Serialize)]
struct NewTally<'a> {
    line: &'a Line,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    name: String,
    currency: Option<String>,
    variant: Option<String>,
    utm: [Option<String>; 3],
    domain: Option<String>,
    tags: Vec<String>,
}

impl Line {
    pub fn new(kind: &ConversionKind, attribution: &Attribution) -> Self {
        Self {
            name: kind.name.to_string(),
            currency: kind.currency.as_ref().map(Currency::to_string),
            variant: attribution.variant.as_ref().map(VariantName::to_string),
            utm: attribution.campaign.0.clone().map(|value| value.map(String::from)),
            domain: attribution.domain.as_ref().map(|domain| domain_name(domain).to_owned()),
            tags: attribution.tags.iter().map(Tag::to_string).collect(),
        }
    }

    pub fn into_parts(self) -> (ConversionKind, Attribution) {
        let attribution = Attribution {
            variant: self.variant.map(VariantName::from_stored),
            campaign: Campaign(self.utm.map(|value| value.map(Into::into))),
            domain: self.domain.map(|domain| link_key(&domain, "").domain),
            tags: self.tags.into_iter().map(Tag::from_stored).collect(),
        };
        (kind(self.name, self.currency), attribution)
    }

    /// Adds a conversion to this line's tally of its day.
    pub fn addition(&self, partition: String, bucket: usize, new: &Conversion) -> Result<Change> {
        let day = Day::utc(Offset::UTC.to_datetime(new.at).date());
        let quarter = new.at.duration_since(day.start).as_secs() / QUARTER_HOUR_SECONDS;
        let text = serde_json::to_string(self).map_err(StoreError::malformed)?;
        let hash = Secret::offered(&text).hash().to_string();
        let key = Key::new(partition, format!("{}#{hash:.32}#{bucket}", day.date));

        let value = new.value.unwrap_or(0).cast_signed();
        let mut amounts = vec![
            ("count".to_owned(), 1),
            ("sum".to_owned(), value),
            (format!("{COUNT_AT}{quarter}"), 1),
        ];
        amounts.extend((value > 0).then(|| (format!("{SUM_AT}{quarter}"), value)));
        Ok(Change::Add(Item::new(key, &NewTally { line: self })?, amounts, Condition::Always))
    }
}

/// A tally's quarter hours, each with its start, its count and its sum.
pub fn quarters(tally: &Item, day: Day) -> Result<Vec<(Timestamp, u64, u64)>> {
    let attributes: Attributes = tally.decode()?;
    let quarters = attributes.iter().filter_map(|(name, count)| {
        let number: u8 = name.strip_prefix(COUNT_AT)?.parse().ok()?;
        let sum = attributes.get(&format!("{SUM_AT}{number}")).and_then(|sum| sum.as_u64());
        Some((day.start_of(number), count.as_u64()?, sum.unwrap_or(0)))
    });
    Ok(quarters.collect())
}

impl From<&Conversion> for ReceiptItem {
    fn from(conversion: &Conversion) -> Self {
        Self {
            domain: domain_name(&conversion.link.domain).to_owned(),
            code: conversion.link.code.to_string(),
            name: conversion.kind.name.to_string(),
            currency: conversion.kind.currency.as_ref().map(Currency::to_string),
            variant: conversion.variant.as_ref().map(VariantName::to_string),
            value: conversion.value,
            at: conversion.at.as_millisecond(),
        }
    }
}

impl TryFrom<ReceiptItem> for Conversion {
    type Error = StoreError;

    fn try_from(item: ReceiptItem) -> Result<Self> {
        Ok(Self {
            link: link_key(&item.domain, &item.code),
            kind: kind(item.name, item.currency),
            variant: item.variant.map(VariantName::from_stored),
            value: item.value,
            at: time(item.at)?,
        })
    }
}

fn kind(name: String, currency: Option<String>) -> ConversionKind {
    ConversionKind {
        name: ConversionName::from_stored(name),
        currency: currency.map(Currency::from_stored),
    }
}
