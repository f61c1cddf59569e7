use linnet_domain::{Action, Page, Workspace};
use linnet_store::Write;
use tracing::instrument;

use crate::{Access, Caller, ErrorKind, Result, boxed, parse_cursor};

impl Access {
    /// A workspace also comes to exist when root first gives it anything.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn create_workspace(&self, caller: &Caller, name: &str) -> Result<Workspace> {
        caller.require_root("making a workspace")?;
        let workspace: Workspace = name.parse()?;
        let entry =
            caller.did(Action::WorkspaceCreated, &workspace, Some(&workspace), self.clock.now());
        match self.store.create_workspace(&workspace, &entry).await? {
            Write::Done => Ok(workspace),
            Write::Lost => Err(ErrorKind::WorkspaceTaken
                .because(format!("the workspace {workspace} exists already"))
                .about("workspace")),
        }
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn list_workspaces(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<Workspace>> {
        caller.require_root("listing workspaces")?;
        Ok(self.store.workspaces(parse_cursor(cursor)?.as_ref()).await?)
    }
}
