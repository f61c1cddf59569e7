use std::cmp::Ordering;

use compact_str::{CompactString, ToCompactString};
use sha2::{Digest, Sha256};

/// A stream that replaces another runs beside it for a moment, so the one before is remembered.
const STREAMS_REMEMBERED: usize = 2;

text_type! {
    /// Identifies one click stream. A stream that replaces it reuses shard ids and sequence numbers, so
    /// it needs another id.
    StreamId
}

/// The number in `shardId-000000000003`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShardId(pub u64);

/// A record's place in its shard. It has up to 129 digits, too many for any integer type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence(CompactString);

/// For each stream, the number of the last record that a summary has counted. The newest stream is first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub Vec<(StreamId, Sequence)>);

impl StreamId {
    /// Linnet never gives a new stream an old one's ARN, so the ARN identifies the stream.
    pub fn from_arn(arn: &str) -> Self {
        Self(hex::encode(&Sha256::digest(arn)[..8]).into())
    }
}

impl ShardId {
    /// Where visits from another service are counted. No stream has so many shards.
    pub const PAST_VISITS: Self = Self(1_000_000_000_000);

    pub fn parse(text: &str) -> Option<Self> {
        text.strip_prefix("shardId-")?.parse().ok().map(Self)
    }
}

impl Sequence {
    pub fn parse(digits: &str) -> Option<Self> {
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let significant = Some(digits.trim_start_matches('0')).filter(|rest| !rest.is_empty());
        is_number.then(|| Self(significant.unwrap_or("0").into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its digits after three that give their number, so that texts sort as the numbers do.
    pub fn sortable(&self) -> String {
        format!("{:03}{}", self.0.len(), self.0)
    }

    pub fn from_sortable(text: &str) -> Option<Self> {
        Self::parse(text.get(3..)?)
    }
}

impl From<u64> for Sequence {
    fn from(number: u64) -> Self {
        Self(number.to_compact_string())
    }
}

impl Ord for Sequence {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.len(), self.as_str()).cmp(&(other.0.len(), other.as_str()))
    }
}

impl PartialOrd for Sequence {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Marks {
    /// Whether the summary has counted this record already.
    pub fn covers(&self, stream: &StreamId, record: &Sequence) -> bool {
        self.0.iter().any(|(marked, last)| marked == stream && record <= last)
    }

    pub fn advance(&mut self, stream: &StreamId, record: &Sequence) {
        self.0.retain(|(marked, _)| marked != stream);
        self.0.insert(0, (stream.clone(), record.clone()));
        self.0.truncate(STREAMS_REMEMBERED);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn sequences_order_as_numbers(a: u128, b: u128, shift in 0..128_u32, width in 0..129_usize) {
            let b = b >> shift;
            let padded = Sequence::parse(&format!("{a:0width$}")).unwrap();
            let other = Sequence::parse(&b.to_string()).unwrap();
            prop_assert_eq!(padded.cmp(&other), a.cmp(&b));
            prop_assert_eq!(padded.sortable().cmp(&other.sortable()), a.cmp(&b));
            prop_assert_eq!(Sequence::from_sortable(&other.sortable()), Some(other));
        }
    }
}
