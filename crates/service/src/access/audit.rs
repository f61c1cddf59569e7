use linnet_domain::{AuditEntry, Page, Role};
use linnet_wire::AuditQuery;
use tracing::instrument;

use crate::{Access, Caller, Result, ServiceError, boxed, parse_cursor};

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1_000;

impl Access {
    /// Newest first. Root gets the whole deployment's, unless it names a workspace.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn audit_trail(
        &self,
        caller: &Caller,
        query: &AuditQuery,
    ) -> Result<Page<AuditEntry>> {
        let workspace =
            caller.scope(Role::Admin, query.workspace.as_deref(), "reading the audit trail")?;
        let limit = query.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(ServiceError::invalid_limit(MAX_PAGE));
        }
        let after = parse_cursor(query.cursor.as_deref())?;
        Ok(self.store.audit_trail(workspace.as_ref(), after.as_ref(), limit).await?)
    }
}
