//! Where a report's summaries fall short, so that single clicks can stand in for just those.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::Timestamp;
use linnet_domain::Tag;

use crate::Figure;

/// The time from the first click to the last of one summary, or of several that overlap.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub times: Range<Timestamp>,
    /// The people and bots that the archive must have, to stand in for the summaries.
    pub visits: u64,
    /// What is wrong because the summaries were not cut as the report is, by another zone or a tag's new name.
    pub miscut: BTreeSet<Figure>,
    /// The lists that had more names than the summaries have room for.
    pub overflowed: BTreeSet<Figure>,
    /// Whose summaries they are, in the report of a tag.
    pub(crate) tag: Option<Tag>,
}

impl Stretch {
    pub fn inexact(&self) -> impl Iterator<Item = Figure> {
        self.miscut.union(&self.overflowed).copied()
    }

    /// Joins those that overlap, since the archive cannot tell which of them has counted a click.
    pub(crate) fn joined(mut stretches: Vec<Self>) -> Vec<Self> {
        stretches.sort_by_key(|stretch| stretch.times.start);
        stretches.dedup_by(|next, joined| {
            let overlaps = next.times.start < joined.times.end;
            if overlaps {
                joined.join(next);
            }
            overlaps
        });
        stretches
    }

    fn join(&mut self, next: &mut Self) {
        self.times.end = self.times.end.max(next.times.end);
        self.miscut.append(&mut next.miscut);
        self.overflowed.append(&mut next.overflowed);
        if self.tag == next.tag {
            self.visits += next.visits;
        } else {
            // The two tags have been merged. A click whose link had both is in both summaries.
            self.miscut.insert(Figure::Clicks);
        }
    }
}
