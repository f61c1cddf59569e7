//! Beginning an import, and listing those that can still be undone.

use futures_util::future::try_join_all;
use linnet_domain::{ImportRun, Role, RunId};
use linnet_index::{Filter, LinkQuery, Owner};
use linnet_store::Write;
use tracing::instrument;

use crate::{Caller, ErrorKind, Links, Result, boxed};

const RUNS_LISTED: usize = 20;
const MAX_SOURCE_CHARS: usize = 200;

pub struct RecentImport {
    pub run: ImportRun,
    /// How many of the links that it made are still there.
    pub links: u64,
    /// Whether it changed other links, and that has not been taken back.
    pub has_changes: bool,
}

impl Links {
    /// With an `id` that has begun already in the same workspace, it goes on with that run.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn start_import(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        source: Option<&str>,
        id: Option<RunId>,
    ) -> Result<RunId> {
        let workspace = caller.scope(Role::Write, workspace, "an import")?;
        self.rate_limits.admit_write(caller).await?;
        let mut run = ImportRun::new(workspace, self.clock.now(), &mut rand::rng());
        run.id = id.unwrap_or(run.id);
        run.source = source.map(|name| {
            name.chars().filter(|each| !each.is_control()).take(MAX_SOURCE_CHARS).collect()
        });
        let is_ours = self.store.start_import(&run).await? == Write::Done
            || self
                .store
                .import_run(&run.id)
                .await?
                .is_some_and(|earlier| earlier.workspace == run.workspace);
        is_ours
            .then_some(run.id)
            .ok_or_else(|| ErrorKind::RunNotFound.because("this import is another workspace's"))
    }

    /// Newest first. Root sees every workspace's unless it names one.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn recent_imports(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
    ) -> Result<Vec<RecentImport>> {
        let workspace = caller.scope(Role::Write, workspace, "listing imports")?;
        let mut runs = self.store.latest_imports(workspace.as_ref(), RUNS_LISTED).await?;
        runs.retain(|run| run.can_be_undone(self.clock.now()));
        try_join_all(runs.into_iter().map(|run| self.describe_import(run))).await
    }

    async fn describe_import(&self, run: ImportRun) -> Result<RecentImport> {
        let owner = run.workspace.clone().map_or(Owner::Anyone, Owner::Workspace);
        let links =
            self.index.list(&LinkQuery::new(owner, Filter::import_run(&run.id), 0)).await?.count;
        let has_changes = !self.store.overwritten_by(&run.id, None, 1).await?.items.is_empty();
        Ok(RecentImport { run, links, has_changes })
    }
}
