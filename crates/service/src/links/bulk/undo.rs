//! Taking an import back. A code that may be in use is never freed.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{
    Action, Cursor, ImportRun, Link, LinkChange, Order, Role, RunId, Status, restore_field,
};
use linnet_index::{Filter, LinkQuery, Owner};
use linnet_store::{Overwritten, Write};
use strum::Display;
use tracing::instrument;

use crate::{
    Caller, ErrorKind, LinkDetails, Links, Platform, Result, ServiceError, boxed, parse_cursor,
    pauses,
};

const LINKS_A_STEP: usize = 500;
/// A link with a longer history has surely been edited.
const CHANGES_EXAMINED: usize = 100;
/// The start of the first cursor of an undo. The time at which it may begin follows.
const WAITING: &str = "after ";

/// The start of the cursors that go through the links which the import changed. They come first.
const RESTORING: &str = "changed ";

#[derive(Debug, Default)]
pub struct UndoStep {
    pub removed: u64,
    /// Links that were there before, and now have what the import overwrote.
    pub restored: u64,
    pub kept: Vec<(LinkDetails, Kept)>,
    pub next: Option<Cursor>,
    pub wait_seconds: u64,
}

/// Why a link stays.
#[derive(Clone, Copy, Debug, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Kept {
    Clicked,
    Edited,
    /// It is evidence, which only root may remove.
    Blocked,
}

impl Links {
    /// One step. The first removes nothing, and asks for a wait: a click is counted a little after it is made.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn undo_import(
        &self,
        caller: &Caller,
        run: &str,
        cursor: Option<&str>,
        dry_run: bool,
    ) -> Result<UndoStep> {
        let run = self.undoable(caller, run).await?;
        self.rate_limits.admit_write(caller).await?;
        let cursor = parse_cursor(cursor)?;
        let mut begins = match &cursor {
            None => (!dry_run).then(|| self.clock.now() + self.counting_time()),
            Some(Cursor(text)) => {
                text.strip_prefix(WAITING).and_then(|time| time.parse::<Timestamp>().ok())
            }
        };
        if begins.is_some_and(|begins| begins <= self.clock.now())
            && !self.wait_for_counting().await
        {
            begins = Some(self.clock.now() + self.counting_time());
        }
        if let Some(begins) = begins.filter(|&begins| begins > self.clock.now()) {
            let wait_seconds = begins.duration_since(self.clock.now()).as_secs_f64().ceil() as u64;
            let next = Some(Cursor(format!("{WAITING}{begins}")));
            return Ok(UndoStep { next, wait_seconds, ..UndoStep::default() });
        }

        let mut after = cursor.filter(|_| begins.is_none());
        let mut step = UndoStep::default();
        let changed_after = after
            .as_ref()
            .and_then(|Cursor(text)| text.strip_prefix(RESTORING))
            .map(|text| Cursor(text.to_owned()));
        if after.is_none() || changed_after.is_some() {
            step = self.restore_some(caller, &run, changed_after, dry_run).await?;
            if step.next.is_some() {
                return Ok(step);
            }
            after = None;
        }
        // Root can import into several workspaces, and move a link afterwards.
        let query = LinkQuery::new(Owner::Anyone, Filter::import_run(&run), LINKS_A_STEP);
        let page = self.matches(LinkQuery { after, ..query }).await?.page;
        if !dry_run {
            let workspaces: BTreeSet<_> =
                page.items.iter().map(|link| link.workspace.as_ref()).collect();
            for workspace in workspaces {
                let entry = caller.did(Action::ImportUndone, &run, workspace, self.clock.now());
                self.store.add_to_audit_trail(&entry).await?;
            }
        }
        let imported = &page.items;
        let undos: Vec<_> =
            imported.iter().map(|link| self.undo_link(caller, link.clone(), dry_run)).collect();
        let outcomes: Vec<_> =
            stream::iter(undos).buffered(self.store.writes_at_once()).try_collect().await?;
        let removed: Vec<_> = (imported.iter().zip(&outcomes))
            .filter_map(|(link, kept)| kept.is_none().then_some(link))
            .collect();
        if !dry_run {
            self.store.erase_copies(&removed).await?;
        }
        step.kept.extend(outcomes.into_iter().flatten());
        Ok(UndoStep { removed: removed.len() as u64, next: page.next, ..step })
    }

    async fn restore_some(
        &self,
        caller: &Caller,
        run: &RunId,
        after: Option<Cursor>,
        dry_run: bool,
    ) -> Result<UndoStep> {
        let page = self.store.overwritten_by(run, after.as_ref(), LINKS_A_STEP).await?;
        let undos: Vec<_> =
            page.items.into_iter().map(|each| self.restore(caller, run, each, dry_run)).collect();
        let steps: Vec<_> =
            stream::iter(undos).buffered(self.store.writes_at_once()).try_collect().await?;
        Ok(UndoStep {
            restored: steps.iter().map(|step| step.restored).sum(),
            kept: steps.into_iter().flat_map(|step| step.kept).collect(),
            next: page.next.map(|Cursor(text)| Cursor(format!("{RESTORING}{text}"))),
            ..UndoStep::default()
        })
    }

    /// Takes back each field that the import changed, and that nobody has changed since.
    async fn restore(
        &self,
        caller: &Caller,
        run: &RunId,
        overwritten: Overwritten,
        dry_run: bool,
    ) -> Result<UndoStep> {
        let mut step = UndoStep::default();
        if let Some((link, before)) =
            self.store.before_import(&overwritten).await?.filter(|(link, _)| caller.reaches(link))
        {
            let (own, others) = self.fields_changed(&link, run).await?;
            let free: Vec<_> = own.difference(&others).collect();
            let restore = |current: &mut Link| {
                // What was read of its history holds only for that revision. The step can be repeated.
                if current.revision != link.revision {
                    return Err(ServiceError::contended());
                }
                free.iter().for_each(|field| restore_field(current, &before, field));
                Ok(())
            };
            let after = if dry_run {
                link.clone()
            } else {
                self.change(caller, link.clone(), &restore).await?
            };
            step.restored = u64::from(!free.is_empty());
            if !own.is_disjoint(&others) {
                step.kept.push((self.describe(after).await?, Kept::Edited));
            }
        }
        if !dry_run {
            self.store.forget_overwritten(overwritten).await?;
        }
        Ok(step)
    }

    /// The names of those that a run has changed, and of those that anything else has since it began.
    async fn fields_changed(
        &self,
        link: &Link,
        run: &RunId,
    ) -> Result<(BTreeSet<String>, BTreeSet<String>)> {
        let (mut own, mut others) = (BTreeSet::new(), BTreeSet::new());
        let mut next = Some(None);
        while let Some(after) = next {
            let page = self
                .store
                .history(&link.id, Order::OldestFirst, CHANGES_EXAMINED, after.as_ref())
                .await?;
            for change in page.items {
                let fields = change.to.into_iter().map(|(field, _)| field);
                if change.run.as_ref() == Some(run) {
                    own.extend(fields);
                } else if !own.is_empty() {
                    others.extend(fields);
                }
            }
            next = page.next.map(Some);
        }
        Ok((own, others))
    }

    async fn undoable(&self, caller: &Caller, id: &str) -> Result<RunId> {
        let own = caller.scope(Role::Write, None, "undoing an import")?;
        let not_found = || {
            ErrorKind::RunNotFound
                .because("no import has this run id, or it was not your workspace's")
        };
        let run = self.store.import_run(&id.parse().map_err(|_| not_found())?).await?;
        let run = run.filter(|run| own.is_none() || run.workspace == own).ok_or_else(not_found)?;
        if run.can_be_undone(self.clock.now()) {
            Ok(run.id)
        } else {
            Err(ErrorKind::RunTooOld.because(format!("the import is more than {} days old, and its codes may be in use; disable its links instead", ImportRun::UNDO_DAYS)))
        }
    }

    /// Well above how long a click takes to be counted, when counting is not behind.
    fn counting_time(&self) -> SignedDuration {
        let least = SignedDuration::from_secs(match self.policy.platform {
            Platform::Machine => 3,
            Platform::Aws => 60,
        });
        least.max(2 * self.policy.counting_delay)
    }

    /// Returns the link if it stays.
    async fn undo_link(
        &self,
        caller: &Caller,
        mut link: Link,
        dry_run: bool,
    ) -> Result<Option<(LinkDetails, Kept)>> {
        for pause in pauses() {
            let details = self.describe(link).await?;
            if let Some(reason) = self.reason_to_keep(caller, &details).await? {
                return Ok(Some((details, reason)));
            }
            let LinkDetails { link: judged, .. } = details;
            if dry_run {
                return Ok(None);
            }
            let notices = self.notices_of_undoing(&judged).await?;
            if self.store.remove_imported(&judged, &notices).await? == Write::Done {
                return Ok(None);
            }
            tokio::time::sleep(pause).await;
            match self.store.link(&judged.key).await?.filter(|current| current.id == judged.id) {
                Some(current) => link = current,
                None => return Ok(None),
            }
        }
        Err(ServiceError::contended())
    }

    async fn reason_to_keep(&self, caller: &Caller, details: &LinkDetails) -> Result<Option<Kept>> {
        let LinkDetails { link, status, clicks, clicks_left, .. } = details;
        let is_clicked = *clicks > link.origin.imported_clicks.unwrap_or(0)
            || *clicks_left != link.access.click_limit.map(|limit| limit.left(0));
        Ok(if is_clicked {
            Some(Kept::Clicked)
        } else if !caller.reaches(link) || self.is_edited(link).await? {
            Some(Kept::Edited)
        } else {
            (*status == Status::Blocked && !caller.is_root()).then_some(Kept::Blocked)
        })
    }

    async fn is_edited(&self, link: &Link) -> Result<bool> {
        // Erasing a link also erases its history.
        if link.revision == 1 || link.state.erased {
            return Ok(link.revision > 1);
        }
        let history =
            self.store.history(&link.id, Order::NewestFirst, CHANGES_EXAMINED, None).await?;
        Ok(history.next.is_some() || !history.items.iter().all(LinkChange::is_by_nobody))
    }
}
