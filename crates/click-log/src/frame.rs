//! The visits of one write: a length, a CRC-32, and MessagePack arrays.
//!
//! A later release reads what this one leaves. So a new field goes at the end, with a default.

use std::io;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use jiff::Timestamp;
use jiff::civil::Date;
use linnet_clicks::{Click, ClickedLink, Miss, Software, Traits};
use linnet_domain::{
    AddressHash, Campaign, Code, Host, LinkId, LinkKey, RuleName, Tag, VariantName, VisitorId,
    Workspace,
};
use serde::{Deserialize, Serialize};

/// Those of MessagePack's arrays of up to 15 values.
const ARRAY_MARKERS: std::ops::Range<u8> = 0x91..0xA0;

#[derive(Serialize, Deserialize)]
struct Frame<'a> {
    #[serde(borrow)]
    links: Vec<StoredLink<'a>>,
    traits: Vec<StoredTraits<'a>>,
    clicks: Vec<StoredClick>,
    #[serde(default)]
    misses: Vec<StoredMiss<'a>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Visits {
    pub clicks: Vec<Click>,
    pub misses: Vec<Miss>,
}

#[derive(Serialize, Deserialize)]
struct StoredMiss<'a> {
    milliseconds: i64,
    domain: Option<&'a str>,
    code: &'a str,
}

#[derive(Serialize, Deserialize)]
struct StoredLink<'a> {
    id: &'a str,
    domain: Option<&'a str>,
    code: &'a str,
    workspace: Option<&'a str>,
    tags: Vec<&'a str>,
    /// In epoch milliseconds.
    #[serde(default)]
    created_at: i64,
}

#[derive(Serialize, Deserialize)]
struct StoredTraits<'a> {
    is_bot: bool,
    variant: Option<&'a str>,
    date: Date,
    quarter: u8,
    country: Option<[u8; 2]>,
    referrer: &'a str,
    device: &'a str,
    browser: &'a str,
    system: &'a str,
    #[serde(default)]
    rule: Option<&'a str>,
    #[serde(default)]
    is_scan: bool,
    #[serde(default)]
    campaign: Option<[Option<&'a str>; 3]>,
}

#[derive(Serialize, Deserialize)]
struct StoredClick {
    milliseconds: i64,
    /// Places in the frame's lists.
    link: usize,
    traits: usize,
    visitor: u64,
    address: Option<u128>,
}

pub fn encode(Visits { clicks, misses }: &Visits) -> io::Result<Vec<u8>> {
    let mut links = IndexSet::<&ClickedLink, RandomState>::default();
    let mut traits = IndexSet::<&Traits, RandomState>::default();
    let clicks = clicks.iter().map(|click| StoredClick {
        milliseconds: click.at.as_millisecond(),
        link: links.insert_full(&click.link).0,
        traits: traits.insert_full(&click.traits).0,
        visitor: click.visitor.0,
        address: click.address.map(|address| address.0),
    });
    let misses = misses.iter().map(|Miss { at, domain, code }| StoredMiss {
        milliseconds: at.as_millisecond(),
        domain: domain.host().map(Host::as_str),
        code: code.as_str(),
    });
    let frame = Frame {
        misses: misses.collect(),
        clicks: clicks.collect(),
        links: links.into_iter().map(StoredLink::from).collect(),
        traits: traits.into_iter().map(StoredTraits::from).collect(),
    };
    let body = rmp_serde::to_vec(&frame).map_err(io::Error::other)?;
    let length = body.len() as u32;
    let checksum = crc32fast::hash(&body);
    Ok([&length.to_le_bytes(), &checksum.to_le_bytes(), body.as_slice()].concat())
}

/// The visits of the whole frames, and whether any other is damaged. A last one that is only cut short or
/// zeroed is not: a crash leaves that.
pub fn decode_all(bytes: &[u8]) -> (Visits, bool) {
    let mut visits = Visits::default();
    let mut is_damaged = false;
    let mut rest = bytes;
    while let Some((skipped, (Visits { clicks, misses }, after))) =
        (0..rest.len()).find_map(|start| Some((start, decode(&rest[start..])?)))
    {
        is_damaged |= skipped > 0;
        visits.clicks.extend(clicks);
        visits.misses.extend(misses);
        rest = after;
    }
    // If its length is what has changed, its checksum is right for all that is left.
    let is_all_there = |(length, checksum, body): (usize, u32, &[u8])| {
        (1..=body.len()).contains(&length)
            || (!body.is_empty() && crc32fast::hash(body) == checksum)
    };
    (visits, is_damaged || split_head(rest).is_some_and(is_all_there))
}

fn split_head(bytes: &[u8]) -> Option<(usize, u32, &[u8])> {
    let (length, bytes) = bytes.split_first_chunk()?;
    let (checksum, bytes) = bytes.split_first_chunk()?;
    Some((u32::from_le_bytes(*length) as usize, u32::from_le_bytes(*checksum), bytes))
}

fn decode(bytes: &[u8]) -> Option<(Visits, &[u8])> {
    let (length, checksum, bytes) = split_head(bytes)?;
    let (body, rest) = bytes.split_at_checked(length)?;
    // The first test spares a search through damaged bytes nearly all checksums.
    if !ARRAY_MARKERS.contains(body.first()?) || crc32fast::hash(body) != checksum {
        return None;
    }
    let frame: Frame<'_> = rmp_serde::from_slice(body).ok()?;
    let links: Vec<_> = frame.links.into_iter().map(|link| Arc::new(link.into())).collect();
    let traits: Vec<_> = frame.traits.into_iter().map(|traits| Arc::new(traits.into())).collect();
    let clicks = frame.clicks.into_iter().map(|click| {
        Some(Click {
            at: Timestamp::from_millisecond(click.milliseconds).ok()?,
            link: links.get(click.link).cloned()?,
            traits: traits.get(click.traits).cloned()?,
            visitor: VisitorId(click.visitor),
            address: click.address.map(AddressHash),
        })
    });
    let misses = frame.misses.into_iter().map(|StoredMiss { milliseconds, domain, code }| {
        let at = Timestamp::from_millisecond(milliseconds).ok()?;
        Some(Miss {
            at,
            domain: domain.map(Host::from_stored).into(),
            code: Code::from_stored(code),
        })
    });
    Some((
        Visits { clicks: clicks.collect::<Option<_>>()?, misses: misses.collect::<Option<_>>()? },
        rest,
    ))
}

impl<'a> From<&'a ClickedLink> for StoredLink<'a> {
    fn from(ClickedLink { id, key, workspace, tags, created_at }: &'a ClickedLink) -> Self {
        Self {
            id: id.as_str(),
            domain: key.domain.host().map(Host::as_str),
            code: key.code.as_str(),
            workspace: workspace.as_ref().map(Workspace::as_str),
            tags: tags.iter().map(Tag::as_str).collect(),
            created_at: created_at.as_millisecond(),
        }
    }
}

impl From<StoredLink<'_>> for ClickedLink {
    fn from(StoredLink { id, domain, code, workspace, tags, created_at }: StoredLink<'_>) -> Self {
        Self {
            id: LinkId::from_stored(id),
            key: LinkKey {
                domain: domain.map(Host::from_stored).into(),
                code: Code::from_stored(code),
            },
            workspace: workspace.map(Workspace::from_stored),
            tags: tags.into_iter().map(Tag::from_stored).collect(),
            created_at: Timestamp::from_millisecond(created_at).unwrap_or_default(),
        }
    }
}

impl<'a> From<&'a Traits> for StoredTraits<'a> {
    fn from(traits: &'a Traits) -> Self {
        let &Traits {
            is_bot,
            ref variant,
            ref rule,
            date,
            quarter,
            country,
            ref referrer,
            ref software,
            is_scan,
            ref campaign,
        } = traits;
        let Software { device, browser, system } = software;
        let variant = variant.as_ref().map(VariantName::as_str);
        let rule = rule.as_ref().map(RuleName::as_str);
        let campaign =
            campaign.as_ref().map(|campaign| campaign.0.each_ref().map(Option::as_deref));
        Self {
            is_bot,
            variant,
            rule,
            date,
            quarter,
            country,
            referrer,
            device,
            browser,
            system,
            is_scan,
            campaign,
        }
    }
}

impl From<StoredTraits<'_>> for Traits {
    fn from(stored: StoredTraits<'_>) -> Self {
        let [device, browser, system] =
            [stored.device, stored.browser, stored.system].map(|name| name.to_owned().into());
        Self {
            is_bot: stored.is_bot,
            variant: stored.variant.map(VariantName::from_stored),
            rule: stored.rule.map(RuleName::from_stored),
            date: stored.date,
            quarter: stored.quarter,
            country: stored.country,
            referrer: stored.referrer.into(),
            software: Software { device, browser, system },
            is_scan: stored.is_scan,
            campaign: (stored.campaign)
                .map(|values| Campaign(values.map(|value| value.map(Into::into))).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn click(number: u64) -> Click {
        let is_odd = number % 2 == 1;
        let link = StoredLink {
            id: ["one", "two", "three"][number as usize % 3],
            domain: is_odd.then_some("go.example"),
            code: "地図",
            workspace: is_odd.then_some("shop"),
            tags: vec!["print"; number as usize % 3],
            created_at: 1_700_000_000_000,
        };
        let traits = StoredTraits {
            is_bot: is_odd,
            variant: is_odd.then_some("b"),
            rule: (!is_odd).then_some("DE, ios"),
            date: jiff::civil::date(2030, 1, 1),
            quarter: (number % 96) as u8,
            country: is_odd.then_some(*b"DE"),
            referrer: "news.example",
            device: "mobile",
            browser: "Safari",
            system: "iOS",
            is_scan: is_odd,
            campaign: is_odd.then_some([Some("poster"), None, Some("春")]),
        };
        Click {
            at: Timestamp::from_millisecond((number >> 24) as i64).unwrap(),
            link: Arc::new(link.into()),
            traits: Arc::new(traits.into()),
            visitor: VisitorId(number),
            address: is_odd.then_some(AddressHash(u128::MAX - u128::from(number))),
        }
    }

    fn visits(clicks: &[Click]) -> Visits {
        let miss = |click: &Click| {
            let LinkKey { domain, code } = click.link.key.clone();
            Miss { at: click.at, domain, code }
        };
        Visits { clicks: clicks.to_vec(), misses: clicks.iter().map(miss).collect() }
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_log_that_is_cut_zeroed_or_altered_gives_exactly_its_whole_frames(
            writes in prop::collection::vec(prop::collection::vec(any::<u64>().prop_map(click), 1..5), 1..5),
            place: prop::sample::Index,
            flipped_bits in 1..=255_u8,
        ) {
            let frames: Vec<_> = writes.iter().map(|clicks| encode(&visits(clicks)).unwrap()).collect();
            let log = frames.concat();
            prop_assert_eq!(decode_all(&[log.as_slice(), &[0; 64]].concat()), (visits(&writes.concat()), false));

            let place = place.index(log.len());
            let whole = (0..frames.len()).take_while(|&last| frames[..=last].concat().len() <= place).count();
            let mut altered = log.clone();
            altered[place] ^= flipped_bits;
            prop_assert_eq!(decode_all(&log[..place]), (visits(&writes[..whole].concat()), false));
            let others = [&writes[..whole], &writes[whole + 1..]].concat().concat();
            prop_assert_eq!(decode_all(&altered), (visits(&others), true));
        }
    }
}
