//! Checking links' targets, for the workspaces that ask for it. No visitor is ever affected by what it finds.

pub mod checker;
mod pacing;
mod sweep;

use linnet_domain::{Action, Role, Status, Workspace};
use tracing::instrument;

use crate::{Caller, Checker, ErrorKind, LinkDetails, LinkName, Links, Result, boxed};

const ACTION: &str = "checking a link";

#[derive(Clone)]
pub struct Checks {
    pub(crate) links: Links,
    pub(crate) checker: Checker,
}

impl Checks {
    /// With no name, of the caller's own workspace.
    #[instrument(name = "checks_are_on", skip_all)]
    #[boxed]
    pub async fn is_on(&self, caller: &Caller, workspace: Option<&str>) -> Result<bool> {
        let workspace = caller.scope(Role::Read, workspace, "reading a workspace")?;
        Ok(self.links.store.checks_targets(&workspace.unwrap_or_default()).await?)
    }

    #[instrument(name = "turn_checks", skip_all)]
    #[boxed]
    pub async fn turn(&self, caller: &Caller, workspace: Option<&str>, is_on: bool) -> Result<()> {
        let Links { store, clock, rate_limits, .. } = &self.links;
        let workspace = caller.administered(workspace, "setting whether targets are checked")?;
        rate_limits.admit_write(caller).await?;
        if store.checks_targets(&workspace).await? == is_on {
            return Ok(());
        }
        store.note_workspace(&workspace).await?;
        let entry = caller.did(Action::WorkspaceChanged, &workspace, Some(&workspace), clock.now());
        let detail = if is_on { "targets are checked" } else { "targets are not checked" };
        Ok(store.set_checking(&workspace, is_on, &entry.with_detail(detail)).await?)
    }

    /// Even for a link that hardly anyone has visited.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn check_now(&self, caller: &Caller, name: &LinkName) -> Result<LinkDetails> {
        caller.require_role(Role::Read, ACTION)?;
        let details = self.links.details(caller, name).await?;
        caller.require_role(Role::Write, ACTION)?;
        let refusal = |cause| {
            ErrorKind::NotChecked.because(format!("the link is not checked, because {cause}"))
        };
        let workspace = self.checking_workspace(&details).await?.map_err(refusal)?;
        self.links.rate_limits.admit_write(caller).await?;
        self.checker.check_now(workspace, &details.link).await?;
        self.links.details(caller, name).await
    }

    /// Or else why the link cannot be checked.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn checking_workspace<'a>(
        &self,
        details: &'a LinkDetails,
    ) -> Result<Result<&'a Workspace, &'static str>> {
        let LinkDetails { link, status, .. } = details;
        let is_idle = link.targets_to_check(self.links.clock.now()).next().is_none()
            || matches!(status, Status::Blocked | Status::Retired);
        let cause = link.why_unchecked().or(is_idle.then_some("it leads nowhere now"));
        Ok(match &link.workspace {
            Some(workspace) if self.links.store.checks_targets(workspace).await? => {
                cause.map_or(Ok(workspace), Err)
            }
            _ => Err("checking targets is not turned on for its workspace"),
        })
    }

    /// For the background work of one machine.
    pub fn checker(&self) -> &Checker {
        &self.checker
    }
}
