//! A click is stored with the tags of its time, and reported under their names of today.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};

use crate::Tag;

/// A workspace's, oldest first.
#[derive(Clone, Debug, Default)]
pub struct TagRenames(pub Vec<TagRename>);

/// A merge is a rename to a tag that is in use.
#[derive(Clone, Debug)]
pub struct TagRename {
    pub old: Tag,
    pub new: Tag,
    /// It covers the clicks before this. After it, the old name is free for something else.
    pub until: Timestamp,
}

impl TagRenames {
    pub fn name_now<'a>(&'a self, tag: &'a str, clicked_at: Timestamp) -> &'a str {
        self.0.iter().fold(tag, |name, TagRename { old, new, until }| {
            if clicked_at < *until && old.as_str() == name { new.as_str() } else { name }
        })
    }

    /// Whether all clicks of these times with this tag have one name now.
    pub fn is_steady(&self, tag: &str, times: &Range<Timestamp>) -> bool {
        let first = self.name_now(tag, times.start);
        self.changes_in(times).all(|time| self.name_now(tag, time) == first)
    }

    /// The moments after the first at which a name can change its meaning.
    pub fn changes_in(&self, times: &Range<Timestamp>) -> impl Iterator<Item = Timestamp> {
        self.0
            .iter()
            .map(|rename| rename.until)
            .filter(|time| times.start < *time && *time < times.end)
    }

    /// The tag, and each that clicks since then may have had in its place.
    pub fn names_of<'a>(&'a self, tag: &'a Tag, since: Timestamp) -> BTreeSet<&'a Tag> {
        let mut names = BTreeSet::from([tag]);
        for TagRename { old, new, until } in self.0.iter().rev() {
            if since < *until && names.contains(new) {
                names.insert(old);
            }
        }
        names
    }
}

impl TagRename {
    /// It covers the clicks of this very millisecond too.
    pub fn at(now: Timestamp, old: Tag, new: Tag) -> Self {
        Self { old, new, until: now + SignedDuration::from_millis(1) }
    }
}
