//! Variants split a link's visitors between targets, by weight.

use std::str::FromStr;

use sha2::{Digest, Sha256};

use crate::{LinkId, RuleError, Target, Visitor};

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub name: VariantName,
    pub target: Target,
    /// At 0 it is paused: it keeps its name and its statistics, and gets no visitors.
    pub weight: u32,
}

text_type! {
    /// Plain enough to travel in a header and a log line.
    VariantName
}

impl Variant {
    pub fn parse_weight(weight: i64) -> Result<u32, RuleError> {
        u32::try_from(weight).ok().filter(|weight| *weight <= 10_000).ok_or(RuleError::Weight)
    }

    /// A hash stands in for a cookie, so a visitor always gets the same one. The link's id is in
    /// it, so that one experiment says nothing about another.
    pub(crate) fn choose<'a>(
        variants: &'a [Self],
        link: &LinkId,
        visitor: &Visitor<'_>,
    ) -> Option<&'a Self> {
        let total: u64 = variants.iter().map(|variant| u64::from(variant.weight)).sum();
        if total == 0 {
            return None;
        }
        let address =
            visitor.address.map(|address| address.to_canonical().to_string()).unwrap_or_default();
        let digest = Sha256::digest(format!("{link} {address} {}", visitor.user_agent));
        let place = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
        // Scaled, not taken modulo, so that a small change of weights moves few visitors.
        let ticket = (u64::from(place) * total) >> u32::BITS;
        let mut tickets = 0;
        variants.iter().find(|variant| {
            tickets += u64::from(variant.weight);
            ticket < tickets
        })
    }
}

impl FromStr for VariantName {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let name = text.trim();
        let is_plain =
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" .-_".contains(&byte));
        // A report has its own use for `other`, and a log line for `-`.
        let is_name = is_plain && (1..=32).contains(&name.len()) && !matches!(name, "other" | "-");
        is_name.then(|| Self(name.into())).ok_or(RuleError::VariantName)
    }
}
