//! Taking an import back. A code that may be in use is never freed.

use std::collections::BTreeSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Action, Cursor, ImportRun, Link, LinkChange, Order, Role, RunId, Status};
use linnet_index::{Filter, LinkQuery, Owner};
use linnet_store::Write;
use strum::Display;

use crate::{
    Caller, ErrorKind, LinkDetails, Links, Platform, Result, ServiceError, parse_cursor, pauses,
};

const LINKS_A_STEP: usize = 500;
/// A link with a longer history has surely been edited.
const CHANGES_EXAMINED: usize = 100;
/// The start of the first cursor of an undo. The time at which it may begin follows.
const WAITING: &str = "after ";

#[derive(Debug, Default)]
pub struct UndoStep {
    pub removed: u64,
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
    pub async fn start_import(&self, caller: &Caller, workspace: Option<&str>) -> Result<RunId> {
        let workspace = caller.scope(Role::Write, workspace, "an import")?;
        self.rate_limits.admit_write(caller).await?;
        let run = ImportRun::new(workspace, self.clock.now(), &mut rand::rng());
        self.store.start_import(&run).await?;
        Ok(run.id)
    }

    /// One step. The first removes nothing, and asks for a wait: a click is counted a little after it is made.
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

        // Root can import into several workspaces, and move a link afterwards.
        let query = LinkQuery::new(Owner::Anyone, Filter::import_run(&run), LINKS_A_STEP);
        let after = cursor.filter(|_| begins.is_none());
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
        let kept: Vec<_> = outcomes.into_iter().flatten().collect();
        Ok(UndoStep { removed: removed.len() as u64, kept, next: page.next, wait_seconds: 0 })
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
        Ok(history.next.is_some() || !history.items.iter().all(LinkChange::is_recount))
    }
}
