//! What the index knows of a row, and the sums of that for each tag.

use std::iter::once;

use compact_str::CompactString;
use jiff::Timestamp;
use linnet_domain::{ClickTotals, Code, Host, Link, LinkKey, Subtotal};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::terms::{self, Field, Term};

/// The name under which the whole workspace has its totals. No tag is empty.
pub const WORKSPACE: &str = "";

/// What visits have done to a link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    /// Without imported clicks.
    pub people: u64,
    pub bots: u64,
    pub is_used_up: bool,
}

/// Enough to find a row's link, and to take it out of the totals again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    created_at: i64,
    host: Option<CompactString>,
    code: CompactString,
    tags: Vec<CompactString>,
    is_withdrawn: bool,
    imported_clicks: u64,
    is_used_up: bool,
    pub id_checksum: [u8; 4],
    subtotals: SmallVec<[Part; 1]>,
}

/// A [`Subtotal`]. Keeping them apart lets a note of one be taken in without reading the others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    /// Twice the shard, and one more for a head.
    item: u64,
    revision: u64,
    people: u64,
    bots: u64,
}

/// Sums wrap, so that a link can always be taken out of one again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub links: u64,
    pub imported_clicks: u64,
    /// This and the rest leave out the links that were withdrawn.
    pub links_in_use: u64,
    pub people: u64,
    pub bots: u64,
}

impl Record {
    pub fn of(link: &Link, subtotals: &[Subtotal], is_used_up: bool) -> Self {
        Self {
            tags: link.labels.tags.iter().map(|tag| tag.as_str().into()).collect(),
            is_withdrawn: link.is_withdrawn(),
            imported_clicks: link.origin.imported_clicks.unwrap_or(0),
            is_used_up,
            id_checksum: link.id.checksum().to_le_bytes(),
            subtotals: subtotals.iter().map(Part::from).collect(),
            ..Self::bare(link.origin.created_at, &link.key)
        }
    }

    /// For a link that cannot be read.
    pub fn bare(created_at: Timestamp, key: &LinkKey) -> Self {
        Self {
            created_at: created_at.as_millisecond(),
            host: key.domain.host().map(|host| host.as_str().into()),
            code: key.code.as_str().into(),
            tags: Vec::new(),
            is_withdrawn: false,
            imported_clicks: 0,
            is_used_up: false,
            id_checksum: [0; 4],
            subtotals: SmallVec::new(),
        }
    }

    /// One that is older than what the record has changes nothing.
    pub fn take(&mut self, subtotal: &Subtotal) {
        let new = Part::from(subtotal);
        match self.subtotals.iter_mut().find(|known| known.item == new.item) {
            Some(known) if known.revision < new.revision => *known = new,
            Some(_) => {}
            None => self.subtotals.push(new),
        }
    }

    pub fn usage(&self) -> Usage {
        Usage {
            people: self.subtotals.iter().map(|part| part.people).sum(),
            bots: self.subtotals.iter().map(|part| part.bots).sum(),
            is_used_up: self.is_used_up,
        }
    }

    pub fn key(&self) -> LinkKey {
        let domain = self.host.clone().map(Host::from_stored).into();
        LinkKey { domain, code: Code::from_stored(self.code.as_str()) }
    }

    pub fn created_at(&self) -> Timestamp {
        Timestamp::from_millisecond(self.created_at).unwrap_or_default()
    }

    pub fn position(&self) -> Term {
        terms::position(self.created_at(), &self.key())
    }

    /// Imported clicks count as people's.
    pub fn clicks(&self) -> ClickTotals {
        let Usage { people, bots, .. } = self.usage();
        ClickTotals { people: people + self.imported_clicks, bots }
    }

    /// All of [`terms::Layer::Counts`], apart from the one under which the record itself is kept.
    pub fn terms(&self) -> impl Iterator<Item = Term> + use<> {
        self.terms_with(self.usage())
    }

    pub fn terms_with(&self, usage: Usage) -> impl Iterator<Item = Term> + use<> {
        let people = usage.people + self.imported_clicks;
        let used_up = usage.is_used_up.then(|| Field::UsedUp.term(""));
        [Field::Clicks.number(people), Field::Visits.number(people + usage.bots)]
            .into_iter()
            .chain(used_up)
    }

    /// The names of the totals that it is part of.
    pub fn groups(&self) -> impl Iterator<Item = &str> {
        once(WORKSPACE).chain(self.tags.iter().map(CompactString::as_str))
    }

    pub fn share(&self) -> Totals {
        let links_in_use = u64::from(!self.is_withdrawn);
        let ClickTotals { people, bots } = self.clicks();
        Totals {
            links: 1,
            imported_clicks: self.imported_clicks,
            links_in_use,
            people: people * links_in_use,
            bots: bots * links_in_use,
        }
    }
}

impl From<&Subtotal> for Part {
    fn from(&Subtotal { shard, is_head, revision, clicks }: &Subtotal) -> Self {
        let ClickTotals { people, bots } = clicks;
        Self { item: 2 * shard.0 + u64::from(is_head), revision, people, bots }
    }
}

impl Totals {
    pub(crate) fn combine(&mut self, other: Self, operation: fn(u64, u64) -> u64) {
        self.links = operation(self.links, other.links);
        self.imported_clicks = operation(self.imported_clicks, other.imported_clicks);
        self.links_in_use = operation(self.links_in_use, other.links_in_use);
        self.people = operation(self.people, other.people);
        self.bots = operation(self.bots, other.bots);
    }
}
