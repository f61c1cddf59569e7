//! The UTM parameters of the address that a visitor was sent to.

use compact_str::CompactString;
use url::form_urlencoded;

use crate::{Dimension, Title};

/// A visitor can choose a value if the link forwards its query, so this is part of what bounds a summary's size.
const MAX_BYTES: usize = 100;

/// A value for each of [`Campaign::DIMENSIONS`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Campaign(pub [Option<CompactString>; 3]);

/// Values that a workspace has saved for the link form.
#[derive(Clone, Debug, PartialEq)]
pub struct UtmPreset {
    pub name: Title,
    /// One for each of [`UtmPreset::PARAMETERS`].
    pub values: [Option<Title>; 5],
}

impl Campaign {
    /// Each is named as its parameter is.
    pub const DIMENSIONS: [Dimension; 3] =
        [Dimension::UtmSource, Dimension::UtmMedium, Dimension::UtmCampaign];

    /// The query of an address, or nothing if it names no campaign.
    pub fn query_of(address: &str) -> &str {
        let address = address.split_once('#').map_or(address, |(before, _)| before);
        address
            .split_once('?')
            .map(|(_, query)| query)
            .filter(|query| query.contains("utm_"))
            .unwrap_or_default()
    }

    pub fn from_query(query: &str) -> Self {
        Self(Self::DIMENSIONS.map(|dimension| {
            let mut pairs = form_urlencoded::parse(query.as_bytes());
            let (_, value) = pairs.find(|(key, _)| key == dimension.into_str())?;
            Some(Self::name(&value))
                .filter(|name| !name.is_empty() && name != dimension.default_name())
        }))
    }

    /// A value as reports list it.
    pub fn name(value: &str) -> CompactString {
        let line = value.replace(char::is_control, " ");
        let line = line.trim();
        line[..line.floor_char_boundary(MAX_BYTES)].trim_end().into()
    }

    pub fn value(&self, dimension: Dimension) -> Option<&str> {
        self.0[Self::DIMENSIONS.iter().position(|&each| each == dimension)?].as_deref()
    }
}

impl UtmPreset {
    pub const PARAMETERS: [&str; 5] =
        ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content"];

    /// The parameters that it has a value for.
    pub fn pairs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let pairs = Self::PARAMETERS.into_iter().zip(&self.values);
        pairs.filter_map(|(name, value)| Some((name, value.as_ref()?.as_str())))
    }
}
