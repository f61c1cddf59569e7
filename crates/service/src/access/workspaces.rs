use linnet_domain::{Page, Workspace};

use crate::{Access, Caller, ServiceError, parse_cursor};

impl Access {
    /// Every workspace that has had a key, a domain or a link.
    pub async fn list_workspaces(
        &self,
        caller: &Caller,
        cursor: Option<&str>,
    ) -> Result<Page<Workspace>, ServiceError> {
        caller.require_root("listing workspaces")?;
        Ok(self.store.workspaces(parse_cursor(cursor)?.as_ref()).await?)
    }
}
