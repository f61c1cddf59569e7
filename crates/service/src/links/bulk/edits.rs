//! Editing many links in one request.

use std::sync::atomic::{AtomicUsize, Ordering};

use linnet_domain::{LinkChange, Role, Workspace};
use linnet_wire::{LinkPatch, RowName};
use tracing::instrument;

use super::{Outcomes, check_size, names_in};
use crate::{Caller, LinkDetails, Links, Result, ServiceError, boxed};

/// Rows are small, but the reply holds their links, and must stay inside Lambda's 6 MB.
const MAX_TARGET_BYTES: usize = 2_000_000;

pub struct LinkEdit {
    pub name: RowName,
    pub edit: LinkPatch,
}

pub struct Edited {
    pub details: LinkDetails,
    /// By their names in the API. Empty if the link was already as the edit would have it.
    pub changed: Vec<String>,
}

/// What the rows of one request share.
struct Batch<'a> {
    caller: &'a Caller,
    /// `None` is root, naming none.
    workspace: Option<Workspace>,
    dry_run: bool,
    target_bytes: AtomicUsize,
}

impl Links {
    /// A dry run says what each row would get if it came alone, and writes nothing.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn edit_many<E: Send + Sync>(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        dry_run: bool,
        rows: Vec<Result<LinkEdit, E>>,
    ) -> Result<Outcomes<Edited, E>> {
        let workspace = caller.scope(Role::Write, workspace, "a batch")?;
        check_size(&rows)?;
        if !dry_run {
            self.rate_limits.admit_write(caller).await?;
        }
        let batch = Batch { caller, workspace, dry_run, target_bytes: AtomicUsize::new(0) };
        Ok(self.run_rows(rows, |row| names_in(&row.name), |row| self.edit_row(&batch, row)).await)
    }

    async fn edit_row(
        &self,
        batch: &Batch<'_>,
        LinkEdit { name, edit }: LinkEdit,
    ) -> Result<Edited> {
        let Batch { caller, workspace, dry_run, target_bytes } = batch;
        let before = self.link_of_row(caller, workspace.as_ref(), name).await?;
        if target_bytes.fetch_add(before.content_bytes(), Ordering::Relaxed) > MAX_TARGET_BYTES {
            return Err(ServiceError::not_begun());
        }
        let (checked, mut after) = self.check_edit(caller, &before, &edit).await?;
        let change = LinkChange::between(&before, &after, self.clock.now(), None);
        if change.is_some() && before.state.erased {
            return Err(ServiceError::erased());
        } else if !dry_run {
            after = self.change(caller, before, &|link| self.apply_edit(&checked, link)).await?;
        }
        let changed = change.map(LinkChange::into_field_names).unwrap_or_default();
        Ok(Edited { details: self.describe(after).await?, changed })
    }
}
