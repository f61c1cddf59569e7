//! Reads changed links, and works out what is new about each.

use std::collections::BTreeMap;

use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use linnet_domain::{Link, LinkId, LinkKey, Subtotal, Workspace};
use linnet_store::backend::Read;
use linnet_store::{ChangedLink, StoreError};

use crate::document::record::Record;
use crate::document::terms::{self, Layer, Term};
use crate::manifest::Manifest;
use crate::view::View;
use crate::write::draft::Draft;
use crate::{Flag, Index, Result};

const READS_AT_ONCE: usize = 64;

/// What stands at one position of a workspace.
struct Subject<'a> {
    key: &'a LinkKey,
    created_at: Timestamp,
    now: Found<'a>,
    is_edited: bool,
    is_clicked: bool,
    /// As the index has it.
    before: Option<(u32, Record)>,
}

enum Found<'a> {
    Link(&'a Link),
    Damaged,
    Nothing,
}

type Stored = Option<Result<Link, StoreError>>;

impl Index {
    pub(super) async fn draft(
        &self,
        manifest: &Manifest,
        view: &View<'_>,
        changes: &[ChangedLink],
        moved: &mut Vec<ChangedLink>,
    ) -> Result<Draft> {
        let changes: Vec<_> = changes.chunk_by(|one, other| one.key == other.key).collect();
        let keys: Vec<_> = changes.iter().map(|same| same[0].key.clone()).collect();
        let links = self.store.links_at(&keys).await?;
        let links: Vec<_> = links.into_iter().map(unless_newer).collect::<Result<_>>()?;
        let mut subjects = BTreeMap::new();
        for (same, stored) in changes.into_iter().zip(&links) {
            for change in same {
                moved.extend(note(&mut subjects, manifest.owner.as_ref(), change, stored));
            }
        }

        let rows = view.look_up(Layer::Content, subjects.keys()).await?;
        let mut records = view.records(&rows.values().map(|&(row, _)| row).collect()).await?;
        for (position, subject) in &mut subjects {
            subject.before = rows.get(position).and_then(|(row, _)| records.remove_entry(row));
        }
        let counted = self
            .counted_records(subjects.values().filter_map(Subject::link_to_count).collect())
            .await?;

        let mut draft = Draft::new(manifest.next_row);
        for (position, subject) in subjects {
            subject.add_to(&mut draft, position, &counted)?;
        }
        draft.settle_totals(view).await?;
        Ok(draft)
    }

    async fn counted_records(&self, links: Vec<&Link>) -> Result<HashMap<LinkId, Record>> {
        let clicks_left = self.store.clicks_left(&links).await?;
        let totals: Vec<_> = links.iter().map(|link| self.subtotals_of(&link.id)).collect();
        let totals: Vec<_> = stream::iter(totals).buffered(READS_AT_ONCE).try_collect().await?;
        let records = links.into_iter().zip(totals).map(|(link, subtotals)| {
            let is_used_up = clicks_left.get(&link.id) == Some(&0);
            (link.id.clone(), Record::of(link, &subtotals, is_used_up))
        });
        Ok(records.collect())
    }

    /// Counting sets a damaged summary aside, and counts on from zero.
    async fn subtotals_of(&self, link: &LinkId) -> Result<Vec<Subtotal>> {
        match self.store.subtotals(link, Read::Consistent).await {
            Err(StoreError::Malformed(_)) => Ok(Vec::new()),
            totals => Ok(totals?),
        }
    }
}

impl<'a> Subject<'a> {
    /// A link that has just been made needs no look at its clicks, since they will come as changes of their own.
    fn link_to_count(&self) -> Option<&'a Link> {
        let Found::Link(link) = self.now else { return None };
        let is_fresh =
            link.revision == 1 && self.before.is_none() && link.access.click_limit.is_none();
        (self.is_clicked || !is_fresh).then_some(link)
    }

    fn add_to(
        self,
        draft: &mut Draft,
        position: Term,
        counted: &HashMap<LinkId, Record>,
    ) -> Result<()> {
        let (row, old) = match (self.before, &self.now) {
            (None, Found::Nothing) | (Some(_), Found::Damaged) => return Ok(()),
            (None, _) => (draft.new_row(), None),
            (Some((row, record)), _) => (row, Some(record)),
        };
        let record = match self.now {
            Found::Link(link) => {
                if self.is_edited || old.is_none() {
                    draft.content.covered.insert(row);
                    terms::of_link(link, |term| draft.content.add(term, row));
                    draft.erased.extend(link.state.erased.then_some(row));
                }
                Some(counted.get(&link.id).cloned().unwrap_or_else(|| Record::of(link, &[], false)))
            }
            // A list must name it, and not leave it out in silence.
            Found::Damaged => {
                draft.content.covered.insert(row);
                draft.content.add(position, row);
                draft.content.add(terms::flag(Flag::Exists), row);
                Some(Record::bare(self.created_at, self.key))
            }
            Found::Nothing => {
                draft.content.covered.insert(row);
                draft.erased.insert(row);
                None
            }
        };
        draft.replace_record(row, old.as_ref(), record.as_ref())
    }
}

/// Returns the change again if it is a click on a link that another workspace has now.
fn note<'a>(
    subjects: &mut BTreeMap<Term, Subject<'a>>,
    owner: Option<&Workspace>,
    change: &'a ChangedLink,
    stored: &'a Stored,
) -> Option<ChangedLink> {
    let created_at = match (change.created_at, stored) {
        (Some(created_at), _) => created_at,
        (None, Some(Ok(link))) if link.workspace.as_ref() == owner => link.origin.created_at,
        (None, Some(Ok(link))) => {
            return Some(ChangedLink { workspace: link.workspace.clone(), ..change.clone() });
        }
        (None, _) => return None,
    };
    let now = match stored {
        Some(Ok(link))
            if link.workspace.as_ref() == owner && link.origin.created_at == created_at =>
        {
            Found::Link(link)
        }
        Some(Err(_)) => Found::Damaged,
        _ => Found::Nothing,
    };
    let key = &change.key;
    let subject =
        Subject { key, created_at, now, is_edited: false, is_clicked: false, before: None };
    let subject = subjects.entry(terms::position(created_at, key)).or_insert(subject);
    subject.is_edited |= change.created_at.is_some();
    subject.is_clicked |= change.created_at.is_none();
    None
}

/// A damaged link must not hold up the others. One of a newer format waits for the newer Linnet.
fn unless_newer(stored: Stored) -> Result<Stored> {
    match stored {
        Some(Err(error @ StoreError::NewerFormat(_))) => Err(error.into()),
        other => Ok(other),
    }
}
