//! Moving a link to another workspace.

use linnet_domain::{Link, Workspace};
use linnet_store::RequestName;

use crate::{Caller, ErrorKind, Links, Result, ServiceError};

impl Links {
    /// The workspace that an edit names, if the link can go there.
    pub(super) async fn destination(
        &self,
        caller: &Caller,
        link: &Link,
        name: &str,
    ) -> Result<Workspace> {
        caller.require_root("moving a link")?;
        let workspace: Workspace = name.parse()?;
        if link.workspace.as_ref() == Some(&workspace) {
            return Ok(workspace);
        }
        if let Some(host) = link.key.domain.host()
            && self
                .store
                .recent_domain(host)
                .await?
                .is_none_or(|holder| holder.workspace != workspace)
        {
            return Err(ErrorKind::DomainOfOtherWorkspace.because(format!("the link is on {host}, and a branded domain's links stay in the workspace that has the domain")));
        }
        if let Some(id) = &link.labels.external_id
            && self
                .store
                .receipt(RequestName::External(&workspace, id), self.clock.now())
                .await?
                .is_some()
        {
            return Err(ServiceError::external_id_used());
        }
        self.store.note_workspace(&workspace).await?;
        Ok(workspace)
    }
}
