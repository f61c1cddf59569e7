//! Where a link sends one visit.

use std::borrow::Cow;
use std::collections::HashSet;
use std::net::IpAddr;
use std::sync::Arc;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use strum::{Display, EnumString, IntoStaticStr};
use url::form_urlencoded;

use crate::{ConversionToken, Link, LogLine, RuleName, Target, Variant, scan};

/// What a `Location` header cannot carry, or would end the query.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#');

/// A browser reads a backslash as a slash.
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.add(b'?').add(b'\\');

/// Whose value stands when a target and a visit have the same key in their queries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum QueryPrecedence {
    #[default]
    Target,
    Visit,
}

/// Finds the two-letter code of an address's country.
pub type CountryLookup = Arc<dyn Fn(IpAddr) -> Option<String> + Send + Sync>;

/// What a visit says about itself. Text that is absent is empty.
pub struct Visitor<'a> {
    pub address: Option<IpAddr>,
    pub country: &'a str,
    pub user_agent: &'a str,
    pub accept_language: &'a str,
    pub query: &'a str,
    /// What to add to the target's path, after a slash.
    pub extra_path: Option<&'a str>,
}

pub struct Destination<'a> {
    pub location: Cow<'a, str>,
    /// The variant or the rule that chose it, as a log line has it.
    pub note: Option<Cow<'a, str>>,
}

impl Link {
    /// The first rule that matches, or else a variant, or else the link's own target.
    pub fn destination(&self, visitor: &Visitor<'_>) -> Destination<'_> {
        let rule = self.routing.rules.iter().find(|rule| rule.matches(visitor));
        let variant = match rule {
            Some(_) => None,
            None => Variant::choose(&self.routing.variants, &self.id, visitor),
        };
        let (target, note) = match (rule, variant) {
            (Some(rule), _) => (&rule.target, Some(rule.name().to_note().into())),
            (_, Some(variant)) => (&variant.target, Some(variant.name.as_str().into())),
            (None, None) => (&self.routing.target, None),
        };
        let mut location = self.location(target, visitor.extra_path, visitor.query);
        // A mail address or a phone number has nobody to read it.
        if self.labels.track_conversions && has_host(target.as_str()) {
            let token = ConversionToken::issue(self, variant.map(|variant| &variant.name));
            let pair = ConversionToken::PARAMETER.to_owned() + &token;
            location = with_query(&location, &pair, QueryPrecedence::Visit).into();
        }
        Destination { location, note }
    }

    /// Where a logged visit was sent, apart from any extra path.
    pub fn logged_location(&self, line: &LogLine<'_>) -> Cow<'_, str> {
        let routing = &self.routing;
        let chosen = match RuleName::from_note(&line.variant) {
            Some(name) => {
                routing.rules.iter().find(|rule| rule.name() == name).map(|rule| &rule.target)
            }
            None => (routing.variants.iter().find(|variant| variant.name.as_str() == line.variant))
                .map(|variant| &variant.target),
        };
        self.location(chosen.unwrap_or(&routing.target), None, &line.query)
    }

    fn location<'a>(
        &self,
        target: &'a Target,
        extra_path: Option<&str>,
        query: &str,
    ) -> Cow<'a, str> {
        let query = if self.routing.forward_query { scan::removed_from(query) } else { "".into() };
        if extra_path.is_none() && query.is_empty() {
            return target.as_str().into();
        }
        with_query(&with_path(target.as_str(), extra_path), &query, self.routing.query_precedence)
            .into()
    }
}

/// An address with no host, such as `tel:`, has no path to add to.
fn with_path(target: &str, extra: Option<&str>) -> String {
    let (address, rest) = target.split_at(target.find(['?', '#']).unwrap_or(target.len()));
    let Some(extra) = extra.filter(|_| has_host(target)) else { return target.to_owned() };
    let address = address.strip_suffix('/').unwrap_or(address);
    format!("{address}/{}{rest}", utf8_percent_encode(extra, ESCAPED_IN_PATH))
}

fn has_host(target: &str) -> bool {
    let address = target.split(['?', '#']).next().unwrap_or_default();
    address.split_once("://").is_some_and(|(_, rest)| !rest.is_empty())
}

/// Appends the visit's pairs as they came. Of a key that both have, one side's pairs are dropped.
fn with_query(target: &str, query: &str, precedence: QueryPrecedence) -> String {
    let (address, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let (address, own) = address.split_once('?').unwrap_or((address, ""));
    let (own_keys, visits_keys): (HashSet<_>, HashSet<_>) = match precedence {
        QueryPrecedence::Target => (keys(own).collect(), HashSet::new()),
        QueryPrecedence::Visit => (HashSet::new(), keys(query).collect()),
    };
    let added: Vec<_> =
        (query.split('&').filter(|pair| keys(pair).any(|key| !own_keys.contains(&key))))
            .map(|pair| utf8_percent_encode(pair, ESCAPED).to_string())
            .collect();
    if added.is_empty() {
        return target.to_owned();
    }
    let kept =
        own.split_terminator('&').filter(|pair| keys(pair).all(|key| !visits_keys.contains(&key)));
    let pairs: Vec<_> = kept.chain(added.iter().map(String::as_str)).collect();
    format!("{address}?{}{fragment}", pairs.join("&"))
}

/// Decoded, since `r%65f` is `ref` to the site that reads it.
fn keys(query: &str) -> impl Iterator<Item = Cow<'_, str>> {
    form_urlencoded::parse(query.as_bytes()).map(|(key, _)| key)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use url::Url;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_forwarded_query_changes_nothing_that_the_target_has(query in "([&=#?/@ é]|ref|r%65f|x|%){0,12}") {
            let location = with_query("https://example.com/a?ref=mine#top", &query, QueryPrecedence::Target);
            let url = Url::parse(&location).unwrap();
            prop_assert!(location.starts_with("https://example.com/a?ref=mine") && location.is_ascii());
            prop_assert_eq!(url.fragment(), Some("top"));
            prop_assert_eq!(url.query_pairs().filter(|(key, _)| key == "ref").count(), 1);
        }

        #[test]
        fn an_extra_path_stays_on_the_targets_host_and_under_its_path(
            path in r"/docs/([/\\.?#@;:é\t ]|%2[eEfF]|%25|%5c|2e|evil){1,10}",
        ) {
            let lookup = crate::Lookup::from_path(&path);
            for candidate in lookup.iter().flat_map(|each| each.candidates(crate::Domain::Default)) {
                let url = Url::parse(&with_path("https://example.com/a/b?q#top", Some(candidate.extra_path))).unwrap();
                prop_assert!(url.as_str().starts_with("https://example.com/a/b"), "{url}");
                prop_assert_eq!((url.query(), url.fragment()), (Some("q"), Some("top")));
            }
        }
    }
}
