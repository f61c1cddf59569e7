//! Conversions: what a link's visitors went on to do, such as signing up or buying. The site reports each one.

pub mod token;

use std::str::FromStr;

use jiff::Timestamp;

use crate::link::label::one_line;
use crate::{Campaign, Domain, LabelError, Link, LinkKey, Tag, VariantName};

const MAX_NAME_CHARS: usize = 64;

text_type! {
    /// Such as `signup`. Case matters.
    ConversionName
}

text_type! {
    /// An ISO 4217 code.
    Currency
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conversion {
    pub link: LinkKey,
    pub kind: ConversionKind,
    pub variant: Option<VariantName>,
    /// In the currency's smallest unit.
    pub value: Option<u64>,
    pub at: Timestamp,
}

/// Reports have a line for each.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConversionKind {
    pub name: ConversionName,
    pub currency: Option<Currency>,
}

/// All that a report can be filtered by. It is the link's as the conversion came in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribution {
    pub variant: Option<VariantName>,
    pub campaign: Campaign,
    /// `None` where it was not kept.
    pub domain: Option<Domain>,
    pub tags: Vec<Tag>,
}

/// The conversions of one name, whatever their currency.
#[derive(Debug, PartialEq)]
pub struct NameTotal {
    pub name: ConversionName,
    pub count: u64,
    /// Such as `19.90 EUR`.
    pub amounts: Vec<String>,
}

impl NameTotal {
    /// From kinds in their order, each with its count and its value.
    pub fn of(kinds: impl IntoIterator<Item = (ConversionKind, u64, u64)>) -> Vec<Self> {
        let mut totals: Vec<Self> = Vec::new();
        for (kind, count, value) in kinds {
            let new = || Self { name: kind.name.clone(), count: 0, amounts: Vec::new() };
            let mut total = totals.pop_if(|last| last.name == kind.name).unwrap_or_else(new);
            total.count += count;
            total.amounts.extend((value > 0).then(|| kind.amount(value)));
            totals.push(total);
        }
        totals
    }
}

impl Conversion {
    /// Millions of them still add up within 63 bits.
    pub const MAX_VALUE: u64 = 1_000_000_000_000;
}

impl Attribution {
    pub fn of(link: &Link, variant: Option<&VariantName>) -> Self {
        let chosen = link.routing.variants.iter().find(|each| Some(&each.name) == variant);
        let target = chosen.map_or(&link.routing.target, |variant| &variant.target);
        Self {
            variant: variant.cloned(),
            campaign: Campaign::from_query(Campaign::query_of(target.as_str())),
            domain: Some(link.key.domain.clone()),
            tags: link.labels.tags.clone(),
        }
    }
}

impl ConversionKind {
    /// A value as people write it, such as `19.90 EUR`.
    fn amount(&self, value: u64) -> String {
        let Some(code) = &self.currency else { return format!("{value} in no currency") };
        let currency = iso_currency::Currency::from_code(code.as_str());
        match currency.and_then(|currency| currency.exponent()).map(usize::from) {
            None | Some(0) => format!("{value} {code}"),
            Some(decimals) => {
                let digits = format!("{value:0width$}", width = decimals + 1);
                let (whole, fraction) = digits.split_at(digits.len() - decimals);
                format!("{whole}.{fraction} {code}")
            }
        }
    }
}

impl FromStr for ConversionName {
    type Err = LabelError;

    fn from_str(text: &str) -> Result<Self, LabelError> {
        let name = one_line(text, MAX_NAME_CHARS)?;
        if name.is_empty() { Err(LabelError::Empty) } else { Ok(Self(name.into())) }
    }
}

impl FromStr for Currency {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let currency = iso_currency::Currency::from_code(&text.trim().to_ascii_uppercase());
        currency
            .map(|known| Self(known.code().into()))
            .ok_or("must be an ISO 4217 code such as EUR")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_has_its_currencys_decimals() {
        for (code, value, text) in [
            ("eur", 1990, "19.90 EUR"),
            ("USD", 5, "0.05 USD"),
            ("JPY", 1990, "1990 JPY"),
            ("KWD", 1990, "1.990 KWD"),
        ] {
            let currency = Some(code.parse().unwrap());
            let kind = ConversionKind { name: "sale".parse().unwrap(), currency };
            assert_eq!(kind.amount(value), text);
        }
    }
}
