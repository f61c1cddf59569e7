//! Where a link sends one visit.

use std::borrow::Cow;
use std::collections::HashSet;
use std::net::IpAddr;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use url::form_urlencoded;

use crate::{Link, Variant, VariantName};

/// What a `Location` header cannot carry, or would end the query.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'#');

/// What a visit says about itself. Text that is absent is empty.
pub struct Visitor<'a> {
    pub address: Option<IpAddr>,
    pub country: &'a str,
    pub user_agent: &'a str,
    pub accept_language: &'a str,
    pub query: &'a str,
}

pub struct Destination<'a> {
    pub location: Cow<'a, str>,
    pub variant: Option<&'a VariantName>,
}

impl Link {
    /// Whether every visit gets the same answer, so that a shared cache may keep it.
    pub fn is_plain(&self) -> bool {
        let Self {
            rules,
            variants,
            forward_query,
            // These are the same for every visit.
            key: _,
            id: _,
            is_alias: _,
            target: _,
            permanent: _,
            editable: _,
            title: _,
            tags: _,
            external_id: _,
            workspace: _,
            created_by: _,
            manage_token: _,
            created_at: _,
            stored_at: _,
            imported_clicks: _,
            starts_at: _,
            expires_at: _,
            reclaim_at: _,
            disabled: _,
            blocked: _,
            erased: _,
            revision: _,
        } = self;
        rules.is_empty() && variants.is_empty() && !forward_query
    }

    /// The first rule that matches, or else a variant, or else the link's own target.
    pub fn destination(&self, visitor: &Visitor<'_>) -> Destination<'_> {
        let (target, variant) = match self.rules.iter().find(|rule| rule.matches(visitor)) {
            Some(rule) => (&rule.target, None),
            None => Variant::choose(&self.variants, &self.id, visitor)
                .map_or((&self.target, None), |variant| (&variant.target, Some(&variant.name))),
        };
        let query = if self.forward_query { visitor.query } else { "" };
        Destination { location: with_query(target.as_str(), query), variant }
    }
}

/// Appends the visit's pairs as they came. A key that the target has stays the target's.
fn with_query<'a>(target: &'a str, query: &str) -> Cow<'a, str> {
    if query.is_empty() {
        return target.into();
    }
    let (address, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let own_query = address.split_once('?').map(|(_, own)| own);
    let own_keys: HashSet<_> = own_query.into_iter().flat_map(keys).collect();

    let mut location = address.to_owned();
    let mut separator = match own_query {
        None => "?",
        Some(own) if own.is_empty() || own.ends_with('&') => "",
        Some(_) => "&",
    };
    for pair in query.split('&').filter(|pair| keys(pair).any(|key| !own_keys.contains(&key))) {
        location.push_str(std::mem::replace(&mut separator, "&"));
        location.extend(utf8_percent_encode(pair, ESCAPED));
    }
    (location + fragment).into()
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
            let location = with_query("https://example.com/a?ref=mine#top", &query);
            let url = Url::parse(&location).unwrap();
            prop_assert!(location.starts_with("https://example.com/a?ref=mine") && location.is_ascii());
            prop_assert_eq!(url.fragment(), Some("top"));
            prop_assert_eq!(url.query_pairs().filter(|(key, _)| key == "ref").count(), 1);
        }
    }
}
