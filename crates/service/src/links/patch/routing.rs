//! Reads a link's rules and variants, naming the exact field of anything wrong.

use std::str::FromStr;

use linnet_domain::{Country, Rule, RuleError, Variant};
use linnet_wire::{RuleBody, VariantBody};

use crate::{ErrorKind, Links, Result};

const MAX_RULES: usize = 50;
const MAX_CONDITION_VALUES: usize = 250;

impl Links {
    /// A country that does not exist is refused, unless `was_there` says that the link has had it all along.
    pub(crate) fn parse_rules(
        &self,
        asked: &[RuleBody],
        was_there: impl Fn(&Country) -> bool,
    ) -> Result<Vec<Rule>> {
        let mut values = asked.iter().map(|RuleBody { countries, devices, languages, url: _ }| {
            listed(countries).len() + listed(devices).len() + listed(languages).len()
        });
        if asked.len() > MAX_RULES {
            return Err(ErrorKind::InvalidRule.on("rules", RuleError::Count(0, MAX_RULES)));
        }
        if values.clone().sum::<usize>() > MAX_CONDITION_VALUES {
            return Err(ErrorKind::InvalidRule
                .on("the conditions of all rules", RuleError::Count(1, MAX_CONDITION_VALUES)));
        }
        if let Some(index) = values.position(|count| count == 0) {
            return Err(
                ErrorKind::InvalidRule.on(format!("rules[{index}]"), RuleError::NoCondition)
            );
        }
        let parse = |(index, rule): (usize, &RuleBody)| {
            let field = |name: &str| format!("rules[{index}].{name}");
            let countries: Vec<Country> = parse_each(&field("countries"), listed(&rule.countries))?;
            if let Some(place) =
                countries.iter().position(|each| !each.exists() && !was_there(each))
            {
                return Err(ErrorKind::InvalidRule
                    .on(field(&format!("countries[{place}]")), RuleError::Country));
            }
            Ok(Rule {
                countries,
                devices: parse_each(&field("devices"), listed(&rule.devices))?,
                languages: parse_each(&field("languages"), listed(&rule.languages))?,
                target: self.targets.parse(&field("url"), &rule.url)?,
            })
        };
        asked.iter().enumerate().map(parse).collect()
    }

    pub(crate) fn parse_variants(&self, asked: &[VariantBody]) -> Result<Vec<Variant>> {
        if !matches!(asked.len(), 0 | 2..=10) {
            return Err(ErrorKind::InvalidRule.on("variants", RuleError::Count(2, 10)));
        }
        let mut variants: Vec<Variant> = Vec::new();
        for (index, variant) in asked.iter().enumerate() {
            let field = |name: &str| format!("variants[{index}].{name}");
            let name = variant
                .name
                .parse()
                .map_err(|error| ErrorKind::InvalidRule.on(field("name"), error))?;
            if variants.iter().any(|earlier| earlier.name == name) {
                return Err(ErrorKind::InvalidRule.on(field("name"), RuleError::RepeatedName));
            }
            variants.push(Variant {
                name,
                target: self.targets.parse(&field("url"), &variant.url)?,
                weight: Variant::parse_weight(variant.weight)
                    .map_err(|error| ErrorKind::InvalidRule.on(field("weight"), error))?,
            });
        }
        if !variants.is_empty() && variants.iter().all(|variant| variant.weight == 0) {
            return Err(ErrorKind::InvalidRule.on("variants", RuleError::AllPaused));
        }
        Ok(variants)
    }
}

/// A list that is absent or null is empty.
pub fn listed<T>(list: &Option<Vec<T>>) -> &[T] {
    list.as_deref().unwrap_or_default()
}

fn parse_each<T: FromStr<Err = RuleError>>(field: &str, texts: &[String]) -> Result<Vec<T>> {
    let parse = |(index, text): (usize, &String)| {
        text.trim()
            .parse()
            .map_err(|error| ErrorKind::InvalidRule.on(format!("{field}[{index}]"), error))
    };
    texts.iter().enumerate().map(parse).collect()
}
