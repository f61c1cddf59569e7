//! Erasing many links in one request.

use linnet_domain::{Link, Role};
use linnet_wire::RowName;
use tracing::instrument;

use super::{Outcomes, check_size, names_in};
use crate::{Caller, Edited, LinkName, Links, Result, boxed};

const ACTION: &str = "erasing links";

impl Links {
    /// `changed` has `erased` for each link that was not erased before. A dry run writes nothing.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn erase_many<E: Send + Sync>(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        dry_run: bool,
        rows: Vec<Result<RowName, E>>,
    ) -> Result<Outcomes<Edited, E>> {
        let workspace = &caller.scope(Role::Write, workspace, ACTION)?;
        check_size(&rows)?;
        if !dry_run {
            self.rate_limits.admit_write(caller).await?;
        }
        let erase = |name| async move {
            let name =
                LinkName::from(&self.link_of_row(caller, workspace.as_ref(), name).await?.key);
            if dry_run {
                self.erasable(caller, &name).await
            } else {
                self.wipe(caller, &name).await
            }
        };
        let outcomes = self.run_rows(rows, names_in, erase).await;
        if !dry_run {
            // If this is cut off, the request fails, and a repeat finishes it.
            let links: Vec<_> = outcomes.iter().flatten().flatten().collect();
            self.store.erase_copies(&links).await?;
        }
        let described = self.run_rows(outcomes, |_| Vec::new(), |link| self.as_erased(link)).await;
        Ok(described)
    }

    async fn as_erased(&self, before: Result<Link>) -> Result<Edited> {
        let before = before?;
        let changed = if before.state.erased { Vec::new() } else { vec!["erased".to_owned()] };
        Ok(Edited { details: self.describe(before.without_content()).await?, changed })
    }
}
