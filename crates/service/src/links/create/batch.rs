use linnet_domain::{Code, Role};
use tracing::instrument;

use crate::links::bulk::{Outcomes, check_size};
use crate::{Caller, Created, Idempotency, Links, NewLink, Result, ServiceError, boxed};

#[derive(Debug)]
pub struct BatchOptions {
    pub workspace: Option<String>,
    pub idempotency: Option<Idempotency>,
    /// Say what each row would get if it came alone, and write nothing.
    pub dry_run: bool,
}

impl Links {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn create_many<E: Send + Sync>(
        &self,
        caller: &Caller,
        BatchOptions { workspace, idempotency, dry_run }: BatchOptions,
        rows: Vec<Result<NewLink, E>>,
    ) -> Result<Outcomes<Created, E>> {
        let workspace =
            caller.scope(Role::Write, workspace.as_deref(), "a batch")?.unwrap_or_default();
        check_size(&rows)?;
        if !dry_run {
            self.rate_limits.admit_write(caller).await?;
            if let Some(Idempotency { key, body }) = idempotency
                && !self.store.claim_batch(&workspace, &key, body, self.clock.now()).await?
            {
                return Err(ServiceError::idempotency_key_used());
            }
        }
        Ok(self.run_rows(rows, names_taken_by, |new| self.create_row(caller, new, dry_run)).await)
    }

    async fn create_row(&self, caller: &Caller, new: NewLink, dry_run: bool) -> Result<Created> {
        let draft = self.authorised_draft(caller, &new).await?;
        if dry_run {
            Box::pin(self.dry_run(&new, draft)).await
        } else {
            self.store_draft(caller, &new, &draft).await
        }
    }
}

fn names_taken_by(NewLink { request, .. }: &NewLink) -> Vec<String> {
    let alias = request.alias.as_deref().and_then(|alias| alias.parse::<Code>().ok());
    let external_id = request.external_id.as_ref().map(|id| format!("#{id}"));
    alias.map(|alias| alias.folded().to_string()).into_iter().chain(external_id).collect()
}
