//! Changing a link: disabling, erasing, and the one path that every change takes.

mod notices;

use linnet_domain::{Link, LinkChange, LinkState, Role, RunId, Status};
use linnet_store::{Stop, Write};
use tracing::instrument;

use crate::{Caller, LinkName, Links, Result, ServiceError, boxed, pauses};

type Apply<'a> = dyn Fn(&mut Link) -> Result<()> + Sync + 'a;

impl Links {
    /// Stops a link. Its row stays, so its code answers 410 and cannot be taken.
    ///
    /// No rate limit applies: stopping a link is what one does in an emergency.
    #[instrument(name = "disable_link", skip_all)]
    #[boxed]
    pub async fn disable(&self, caller: &Caller, name: &LinkName) -> Result<()> {
        let link = self.stoppable(caller, name, "disabling a link").await?;
        let disable = |link: &mut Link| {
            link.state.disabled = true;
            Ok(())
        };
        self.change(caller, link, &disable).await.map(drop)
    }

    /// Its copies go last, when no edit can add to them. If that is cut off, a repeat finishes it.
    #[instrument(name = "erase_link", skip_all)]
    #[boxed]
    pub async fn erase(&self, caller: &Caller, name: &LinkName) -> Result<()> {
        if let Some(stand_in) = self.stand_in(caller, name).await? {
            self.erase_damaged(caller, stand_in).await?;
        }
        let link = self.wipe(caller, name).await?;
        Ok(self.store.erase_copies(&[&link]).await?)
    }

    /// Erases the link itself, and returns it as it was, by which its copies are found.
    pub(super) async fn wipe(&self, caller: &Caller, name: &LinkName) -> Result<Link> {
        for _ in pauses() {
            let link = self.erasable(caller, name).await?;
            let notices = self.notices_of_erasing(caller, &link).await?;
            if link.state.erased || self.store.erase_link(&link, &notices).await? == Write::Done {
                return Ok(link);
            }
        }
        Err(ServiceError::contended())
    }

    /// Commits a change with its history. If another change gets in first, this one is applied
    /// to the result, so it can never put back a field that it did not mean to touch.
    pub(crate) async fn change(
        &self,
        caller: &Caller,
        before: Link,
        apply: &Apply<'_>,
    ) -> Result<Link> {
        self.change_in_run(caller, None, before, apply).await
    }

    /// The same for an import, whose undo can take the change back.
    pub(crate) async fn change_in_run(
        &self,
        caller: &Caller,
        run: Option<&RunId>,
        mut before: Link,
        apply: &Apply<'_>,
    ) -> Result<Link> {
        let run = run.filter(|&run| before.origin.import_run.as_ref() != Some(run));
        for (lost, pause) in pauses().enumerate() {
            let mut after = before.clone();
            apply(&mut after)?;
            let Some(change) =
                LinkChange::between(&before, &after, self.clock.now(), caller.actor())
            else {
                return Ok(before);
            };
            let change = LinkChange { run: run.cloned(), ..change };
            if before.state.erased {
                return Err(ServiceError::erased());
            }
            if !before.routing.targets().eq(after.routing.targets()) {
                after.state.checkup.iter_mut().for_each(|checkup| checkup.outdate());
            }
            if !before.targets().eq(after.targets()) && !caller.is_root() {
                self.refuse_takedown_escape(&before).await?;
            }
            // Disabling or blocking must succeed even while someone keeps editing the link, so it is
            // written by itself, past their revisions.
            let (stop, written) = match first_stop(&before, &after).filter(|_| lost > 0) {
                Some((stop, stopped)) => (Some(stop), stopped),
                None => (None, after.clone()),
            };
            let notices = &self.notices_of_changing(caller, &before, &written).await?;
            let write = match stop {
                Some(stop) => {
                    let change = LinkChange::between(&before, &written, change.at, caller.actor());
                    let change = change.ok_or_else(ServiceError::contended)?;
                    self.store.stop_link(&before, stop, &change, notices).await?
                }
                None if after.workspace != before.workspace => {
                    self.store.move_link(&before, &after, &change, notices).await?
                }
                None => self.store.update_link(&before, &after, &change, notices).await?,
            };
            if write == Write::Done && written == after {
                return Ok(after);
            }
            tokio::time::sleep(pause).await;
            let current = self.store.link(&before.key).await?;
            before = current
                .filter(|current| {
                    current.id == before.id
                        && (current.workspace == before.workspace || caller.reaches(current))
                })
                .ok_or_else(ServiceError::link_not_found)?;
        }
        Err(ServiceError::contended())
    }

    /// An owner may point a link away from a denied site, but not a link that was reported. It would come
    /// back to life, and could then be erased.
    async fn refuse_takedown_escape(&self, link: &Link) -> Result<()> {
        if self.store.was_reported(&link.key).await?
            && self.status(link, &self.screen_links([link]).await?) == Status::Blocked
        {
            return Err(ServiceError::root_needed(
                "changing the targets of a link that was taken down",
            ));
        }
        Ok(())
    }

    /// A blocked link is evidence, which its owner may not destroy.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn erasable(&self, caller: &Caller, name: &LinkName) -> Result<Link> {
        let link = self.stoppable(caller, name, "erasing a link").await?;
        if !caller.is_root()
            && !link.state.erased
            && self.status(&link, &self.screen_links([&link]).await?) == Status::Blocked
        {
            return Err(ServiceError::root_needed("erasing a blocked link"));
        }
        Ok(link)
    }

    /// A link's own manage token may stop it too.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn stoppable(
        &self,
        caller: &Caller,
        name: &LinkName,
        action: &'static str,
    ) -> Result<Link> {
        let link = self.reachable(caller, name).await?;
        if caller.actor().is_some() {
            caller.require_role(Role::Write, action)?;
        }
        Ok(link)
    }
}

/// If the change disables or blocks the link: which of the two, and the link with only that changed.
fn first_stop(before: &Link, after: &Link) -> Option<(Stop, Link)> {
    let with_state = |state| Link { state, ..before.clone() };
    if after.state.blocked && !before.state.blocked {
        Some((Stop::Blocked, with_state(LinkState { blocked: true, ..before.state.clone() })))
    } else if after.state.disabled && !before.state.disabled {
        Some((Stop::Disabled, with_state(LinkState { disabled: true, ..before.state.clone() })))
    } else {
        None
    }
}
