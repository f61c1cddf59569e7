//! What a report is narrowed to. Different dimensions must all match, and the names of one are alternatives.

use std::collections::{BTreeMap, BTreeSet};

use linnet_domain::{BaseUrl, Campaign, Dimension, Host, Tag};

use crate::{Software, UNKNOWN};

const MAX_NAMES: usize = 100;
const MAX_NAME_BYTES: usize = 256;

/// Names are as they are stored, but a tag's has no `#`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filters(BTreeMap<Dimension, BTreeSet<String>>);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{reason}")]
pub struct FilterError {
    pub filter: String,
    /// It goes on from the filter's name.
    reason: String,
}

impl Filters {
    /// Each is a parameter of the same name. The last two are not for the report of one link.
    pub const DIMENSIONS: [Dimension; 13] = {
        use Dimension::*;
        [
            Country,
            Referrer,
            Device,
            Browser,
            System,
            Via,
            UtmSource,
            UtmMedium,
            UtmCampaign,
            Variant,
            Rule,
            Tag,
            Domain,
        ]
    };
    pub const OF_A_LINK: &[Dimension] = Self::DIMENSIONS.split_at(11).0;

    /// A name that no click can have is refused, so that a typing error does not pass for no clicks.
    pub fn parse(
        pairs: &[(String, String)],
        allowed: &[Dimension],
        base_url: &BaseUrl,
    ) -> Result<Self, FilterError> {
        let mut filters = Self::default();
        for (filter, text) in pairs {
            let refuse = |reason| FilterError { filter: filter.clone(), reason };
            let Some(dimension) = filter.parse().ok().filter(|each| allowed.contains(each)) else {
                let names: Vec<_> = allowed.iter().map(|each| each.into_str()).collect();
                return Err(refuse(format!(
                    "is not a filter here; those are {}",
                    names.join(", ")
                )));
            };
            let names = filters.0.entry(dimension).or_default();
            names.insert(stored_name(dimension, text.trim(), base_url).map_err(refuse)?);
            if names.len() > MAX_NAMES {
                return Err(refuse(format!("may have at most {MAX_NAMES} values")));
            }
        }
        Ok(filters)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// If one tag is all that is asked for, its own summaries answer.
    pub fn lone_tag(&self) -> Option<Tag> {
        let tags =
            self.0.get(&Dimension::Tag).filter(|tags| self.0.len() == 1 && tags.len() == 1)?;
        tags.first().map(Tag::from_stored)
    }

    pub fn names(&self, dimension: Dimension) -> Option<&BTreeSet<String>> {
        self.0.get(&dimension)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Dimension, &BTreeSet<String>)> {
        self.0.iter().map(|(&dimension, names)| (dimension, names))
    }
}

fn stored_name(dimension: Dimension, text: &str, base_url: &BaseUrl) -> Result<String, String> {
    let one_of = |names: Vec<&str>| {
        let found = names.iter().find(|name| name.eq_ignore_ascii_case(text));
        found
            .map(ToString::to_string)
            .ok_or_else(|| format!("must be one of {}, not {text:?}", names.join(", ")))
    };
    match dimension {
        _ if text.is_empty() => Err("may not be blank".to_owned()),
        _ if text.len() > MAX_NAME_BYTES => Err(format!("may have at most {MAX_NAME_BYTES} bytes")),
        Dimension::Country if text.eq_ignore_ascii_case(UNKNOWN) => Ok(UNKNOWN.to_owned()),
        Dimension::Country
            if text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_alphabetic()) =>
        {
            Ok(text.to_ascii_uppercase())
        }
        Dimension::Country => {
            Err(format!("must be two letters such as DE, or {UNKNOWN}, not {text:?}"))
        }
        Dimension::Device | Dimension::Browser | Dimension::System => {
            one_of(Software::names(dimension).into_iter().collect())
        }
        Dimension::Via => one_of(vec![Dimension::SCAN, dimension.default_name()]),
        Dimension::Referrer if text.contains('/') => {
            Err(format!("must be a host such as news.example, or direct, not {text:?}"))
        }
        Dimension::Referrer => Ok(text.to_lowercase()),
        Dimension::UtmSource | Dimension::UtmMedium | Dimension::UtmCampaign => {
            Ok(Campaign::name(text).into())
        }
        Dimension::Tag => {
            text.parse::<Tag>().map(|tag| tag.to_string()).map_err(|error| error.to_string())
        }
        Dimension::Domain => match Host::from_header(text) {
            Some(host) if host == *base_url.host() => Ok(Dimension::DEFAULT_DOMAIN.to_owned()),
            Some(host) => Ok(host.to_string()),
            None => Err(format!("must be a host such as go.example.com, not {text:?}")),
        },
        Dimension::Variant | Dimension::Rule | Dimension::Link | Dimension::Code => {
            Ok(text.to_owned())
        }
    }
}
