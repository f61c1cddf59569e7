//! Which rows a report or an export is about, whatever their times.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use linnet_clicks::Filters;
use linnet_domain::{Dimension, LinkId, TagRenames, Workspace};

use crate::format::{Block, Column, TAG_SEPARATOR};

#[derive(Clone, Debug)]
pub struct RowFilter {
    pub scope: Scope,
    pub filters: Filters,
    pub renames: Arc<TagRenames>,
}

#[derive(Clone, Debug)]
pub enum Scope {
    Workspace(Workspace),
    Link(LinkId),
}

impl Scope {
    pub(crate) fn as_column(&self) -> (Column, &str) {
        match self {
            Self::Workspace(workspace) => (Column::Workspace, workspace.as_str()),
            Self::Link(id) => (Column::LinkId, id.as_str()),
        }
    }
}

impl RowFilter {
    /// Keeps those of the block's rows that pass the filters. Each name is looked at once, and not for each row.
    pub(crate) fn narrow(&self, block: &Block, rows: &mut Vec<usize>) {
        for (dimension, wanted) in self.filters.iter() {
            if dimension == Dimension::Tag {
                let (sets, set_of) = self.tag_sets(block);
                let passes: Vec<_> =
                    sets.iter().map(|set| set.iter().any(|&tag| wanted.contains(tag))).collect();
                rows.retain(|&row| passes[set_of(row)]);
            } else {
                let labels = block.labels(Column::of(dimension));
                let names = (0..labels.key_count())
                    .map(|key| labels.name(key).unwrap_or(dimension.default_name()));
                let passes: Vec<_> = names.map(|name| wanted.contains(name)).collect();
                rows.retain(|&row| passes[labels.key(row)]);
            }
        }
    }

    /// The sets of tags in a block under their names of today, and which of them a row has.
    pub(crate) fn tag_sets<'a>(
        &'a self,
        block: &'a Block,
    ) -> (Vec<BTreeSet<&'a str>>, impl Fn(usize) -> usize) {
        let labels = block.labels(Column::TagSet);
        let keys = labels.key_count();
        let mut starts: Vec<_> =
            self.renames.changes_in(&(block.day.start..block.day.end)).collect();
        starts.push(block.day.start);
        starts.sort();
        let stored = |key| labels.name(key).unwrap_or_default().split_terminator(TAG_SEPARATOR);
        let sets = starts.iter().flat_map(|&start| (0..keys).map(move |key| (key, start)));
        let sets = sets.map(|(key, start)| self.names_now(stored(key), start).collect()).collect();

        let changes: Vec<_> =
            starts[1..].iter().map(|&start| block.millisecond_of(start)).collect();
        let milliseconds = block.milliseconds();
        (sets, move |row| {
            changes.partition_point(|&change| change <= milliseconds[row]) * keys + labels.key(row)
        })
    }

    /// Two that were merged come twice.
    pub(crate) fn names_now<'a>(
        &'a self,
        tags: impl Iterator<Item = &'a str>,
        clicked_at: Timestamp,
    ) -> impl Iterator<Item = &'a str> {
        tags.map(move |tag| self.renames.name_now(tag, clicked_at))
    }
}
