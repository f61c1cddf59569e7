//! The orders of a list, and places in them.

use std::cmp::Ordering;

use linnet_domain::{Cursor, InvalidCursor, Workspace};

use crate::document::record::Record;
use crate::document::terms::{self, Field, Term};

/// Of links that are equal in it, the newer comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub key: SortKey,
    pub is_descending: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortKey {
    /// In a list of several workspaces, each has its turn.
    Created,
    /// In any letter case, as is a title.
    Code,
    Title,
    Url,
    /// For a filter by expiry, since other links have no place in it.
    Expiry,
    /// By people.
    Clicks,
    /// By people and bots.
    Visits,
}

/// Where a link stands in a list.
#[derive(Clone, Debug)]
pub struct Place {
    pub turn: String,
    /// Its term in the field that the list is sorted by.
    pub rank: Term,
    pub position: Term,
}

impl Sort {
    pub const NEWEST_FIRST: Self = Self::descending(SortKey::Created);

    pub const fn ascending(key: SortKey) -> Self {
        Self { key, is_descending: false }
    }

    pub const fn descending(key: SortKey) -> Self {
        Self { key, is_descending: true }
    }

    pub(crate) fn goes_by_clicks(self) -> bool {
        matches!(self.key, SortKey::Clicks | SortKey::Visits)
    }

    pub(crate) fn field(self) -> Field {
        match self.key {
            SortKey::Created => Field::Position,
            SortKey::Code => Field::Code,
            SortKey::Title => Field::Title,
            SortKey::Url => Field::Url,
            SortKey::Expiry => Field::Expires,
            SortKey::Clicks => Field::Clicks,
            SortKey::Visits => Field::Visits,
        }
    }

    /// For the orders that a record is enough for.
    pub(crate) fn rank_of_record(self) -> Option<fn(&Record) -> Term> {
        match self.key {
            SortKey::Created => Some(Record::position),
            SortKey::Code => Some(|record| terms::code(&record.key())),
            SortKey::Clicks => Some(|record| Field::Clicks.number(record.clicks().people)),
            SortKey::Title | SortKey::Url | SortKey::Expiry | SortKey::Visits => None,
        }
    }

    /// The links without a key come first, then those of `default`, and then the others by name.
    pub(crate) fn turn_of(self, owner: Option<&Workspace>) -> String {
        match owner {
            _ if self.key != SortKey::Created => String::new(),
            None => "0".to_owned(),
            Some(workspace) if *workspace == Workspace::default() => "1".to_owned(),
            Some(workspace) => format!("2{workspace}"),
        }
    }

    pub(crate) fn compare(self, one: &Place, other: &Place) -> Ordering {
        let by_rank = one.rank.cmp(&other.rank);
        let by_rank = if self.is_descending { by_rank.reverse() } else { by_rank };
        one.turn.cmp(&other.turn).then(by_rank).then_with(|| other.position.cmp(&one.position))
    }

    /// Refuses the cursor of another order, which would give a wrong page in silence.
    pub(crate) fn place_at(self, Cursor(text): &Cursor) -> Result<Place, InvalidCursor> {
        let parts: Vec<_> = text.split('\n').collect();
        let [turn, rank, position] = parts[..] else { return Err(InvalidCursor) };
        let place = Place { turn: turn.to_owned(), rank: rank.into(), position: position.into() };
        let is_ours = self.field().all().contains(&place.rank)
            && Field::Position.all().contains(&place.position);
        is_ours.then_some(place).ok_or(InvalidCursor)
    }
}

impl Place {
    pub fn to_cursor(&self) -> Cursor {
        Cursor([&self.turn, &*self.rank, &*self.position].join("\n"))
    }
}
