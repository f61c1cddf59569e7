//! Links, with their history and the requests that made them.

pub(crate) mod backfill;
pub mod changes;
pub mod click_limits;
mod erasure;
mod history;
pub mod import_runs;
pub mod index_build;
pub(crate) mod link_item;
mod listing;
pub mod receipts;
pub mod slots;
pub mod spellings;

use linnet_domain::{Link, LinkChange, LinkKey, Secret, SecretHash};
use strum::IntoStaticStr;

use crate::backend::item::REVISION;
use crate::backend::{Attributes, Change, Condition, Item, Predicate, Read, Table};
use crate::{Notices, RequestName, Result, Store, StoreError, Urgency, Write};

/// Disabling, blocking and erasing raise the revision by this much, and succeed as long as the link's is
/// still lower. So a stream of edits cannot keep them out, and their history entry still comes last.
const LEAP: u64 = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Inserted {
    Done,
    CodeTaken,
    /// The request's idempotency key or external id has been used before.
    NameTaken,
    /// Another spelling of the alias was stored since its spellings were read.
    CaseConflict,
}

/// A switch that stops a link, by the name of its attribute.
#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Stop {
    Disabled,
    Blocked,
}

impl Store {
    /// The link as it is now.
    pub async fn link(&self, key: &LinkKey) -> Result<Option<Link>> {
        self.read_link(key, Read::Consistent).await
    }

    /// The link, perhaps a second out of date, for half the price. `None` is never out of date.
    pub async fn recent_link(&self, key: &LinkKey) -> Result<Option<Link>> {
        match self.read_link(key, Read::Eventual).await? {
            Some(link) => Ok(Some(link)),
            None => self.link(key).await,
        }
    }

    /// Stores a new link. In the same commit, it notes the link under the request's idempotency key and
    /// external id.
    pub async fn insert_link(
        &self,
        link: &Link,
        names: &[(RequestName<'_>, SecretHash)],
        notices: &Notices,
    ) -> Result<Inserted> {
        self.insert_with(link, names, Vec::new(), notices).await
    }

    async fn insert_with(
        &self,
        link: &Link,
        names: &[(RequestName<'_>, SecretHash)],
        spelling_changes: Vec<Change>,
        notices: &Notices,
    ) -> Result<Inserted> {
        let receipts = names.iter().map(|&(name, fingerprint)| name.claim(link, fingerprint));
        let mut changes = receipts.collect::<Result<Vec<_>, _>>()?;
        changes.push(Change::Put(link_item::encode(link, link.revision)?, Condition::Absent));
        changes.extend(spelling_changes);
        changes.extend(self.notice_changes(notices)?);
        let Some(failed) = self.backend.commit(Table::Links, changes).await? else {
            return Ok(Inserted::Done);
        };
        // When a reply is lost the SDK writes again, and finds its own first write in the way.
        Ok(if failed.found.is_some_and(|found| found.has("id", link.id.as_str())) {
            Inserted::Done
        } else if failed.change < names.len() {
            Inserted::NameTaken
        } else if failed.change == names.len() {
            Inserted::CodeTaken
        } else {
            Inserted::CaseConflict
        })
    }

    /// Stores a changed link with its history, unless another change was stored since it was read.
    pub async fn update_link(
        &self,
        before: &Link,
        link: &Link,
        change: &LinkChange,
        notices: &Notices,
    ) -> Result<Write> {
        let urgency = Urgency::urgent_if(link.state.blocked || link.state.disabled);
        self.commit_to_link(
            link,
            urgency,
            self.update_changes(before, link, change).await?,
            notices,
        )
        .await
    }

    /// Stores what checking has noted in a link, which is no part of its history.
    pub async fn save_checkup(&self, link: &Link, notices: &Notices) -> Result<Write> {
        let put = Change::Put(self.next_revision(link).await?, unchanged(link));
        self.commit_to_link(link, Urgency::Usual, vec![put], notices).await
    }

    /// As [`Self::update_link`], for a link that leaves the workspace that it had `before`. Its external id goes with it.
    pub async fn move_link(
        &self,
        before: &Link,
        link: &Link,
        change: &LinkChange,
        notices: &Notices,
    ) -> Result<Write> {
        let mut changes = self.update_changes(before, link, change).await?;
        changes.extend(RequestName::external_of(before).map(RequestName::release));
        let url = Secret::offered(link.routing.target.as_str()).hash();
        changes
            .extend(RequestName::external_of(link).map(|name| name.claim(link, url)).transpose()?);
        self.commit_to_link(link, Urgency::Usual, changes, notices).await
    }

    /// Puts a link in the place of one that cannot be read. It is lost if that has been mended meanwhile.
    pub async fn replace_damaged_link(&self, link: &Link, notices: &Notices) -> Result<Write> {
        let stored =
            self.backend.get(Table::Links, link_item::key(&link.key), Read::Consistent).await?;
        let is_damaged =
            |item: &Item| matches!(link_item::decode(item), Err(StoreError::Malformed(_)));
        let Some(damaged) = stored.filter(is_damaged) else { return Ok(Write::Lost) };
        let is_same = damaged
            .attribute("id")
            .map_or(Predicate::Lacks("id"), |id| Predicate::Equals("id", id));
        let put =
            Change::Put(link_item::encode(link, link.revision)?, Condition::All(vec![is_same]));
        self.commit_to_link(link, Urgency::Urgent, vec![put], notices).await
    }

    async fn next_revision(&self, link: &Link) -> Result<Item> {
        let revision = link.revision + 1;
        let understand = |stored: &Item| link_item::encode(&link_item::decode(stored)?, revision);
        self.replacement_by(link_item::encode(link, revision)?, understand).await
    }

    async fn update_changes(
        &self,
        before: &Link,
        link: &Link,
        change: &LinkChange,
    ) -> Result<Vec<Change>> {
        let revision = link.revision + 1;
        let item = self.next_revision(link).await?;
        let note = match &change.run {
            Some(run) => self.note_change(run, link, revision, change.at).await?,
            None => None,
        };
        let entry = history::entry(&link.id, revision, change, note.as_ref().and(Some(before)))?;
        Ok([Change::Put(item, unchanged(link)), entry].into_iter().chain(note).collect())
    }

    /// Turns on one switch, with its history, and keeps whatever was edited since the link was read.
    pub async fn stop_link(
        &self,
        link: &Link,
        stop: Stop,
        change: &LinkChange,
        notices: &Notices,
    ) -> Result<Write> {
        let (revision, predicates) = leap(link);
        let attributes = Attributes::from([
            (<&str>::from(stop).to_owned(), true.into()),
            (REVISION.to_owned(), revision.into()),
        ]);
        let set = Change::Set(
            Item::new(link_item::key(&link.key), &attributes)?,
            Condition::All(predicates),
        );
        self.commit_to_link(
            link,
            Urgency::Urgent,
            vec![set, history::entry(&link.id, revision, change, None)?],
            notices,
        )
        .await
    }

    /// Wipes a link's content, and whatever was edited since it was read. Its external id stays
    /// taken, or a late retry would bring the target back.
    pub async fn erase_link(&self, link: &Link, notices: &Notices) -> Result<Write> {
        let (revision, mut predicates) = leap(link);
        // A block that came since the link was read must not be written over.
        predicates.extend((!link.state.blocked).then(|| Predicate::Lacks(Stop::Blocked.into())));
        let erased = link_item::encode(&link.clone().without_content(), revision)?;
        let mut changes = vec![Change::Put(erased, Condition::All(predicates))];
        changes.extend(RequestName::external_of(link).map(|name| name.void(link)).transpose()?);
        self.commit_to_link(link, Urgency::Urgent, changes, notices).await
    }

    async fn commit_to_link(
        &self,
        link: &Link,
        urgency: Urgency,
        mut changes: Vec<Change>,
        notices: &Notices,
    ) -> Result<Write> {
        changes.extend(self.notice_changes(notices)?);
        self.commit_to_as(&link.key, urgency, changes).await
    }

    async fn read_link(&self, key: &LinkKey, read: Read) -> Result<Option<Link>> {
        let item = self.backend.get(Table::Links, link_item::key(key), read).await?;
        item.as_ref().map(link_item::decode).transpose()
    }
}

/// A code that was freed can be another link's by now, at the same revision.
fn unchanged(link: &Link) -> Condition {
    Condition::All(vec![
        Predicate::Equals("id", link.id.as_str().into()),
        Predicate::Equals(REVISION, link.revision.into()),
    ])
}

fn leap(link: &Link) -> (u64, Vec<Predicate>) {
    let revision = link.revision + LEAP;
    let is_same_link = Predicate::Equals("id", link.id.as_str().into());
    (revision, vec![is_same_link, Predicate::Below(REVISION, revision.cast_signed())])
}
