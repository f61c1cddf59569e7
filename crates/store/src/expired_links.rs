//! The workspaces that keep their expired links for less time than the deployment does.

use linnet_domain::{AuditEntry, Retention, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Item, Key, Read};
use crate::{Result, Store, StoreError};

const LIST: &str = "keep-expired";

#[derive(Serialize, Deserialize)]
struct RetentionItem {
    workspace: String,
    days: i64,
}

impl Store {
    pub async fn expired_retention(&self, workspace: &Workspace) -> Result<Option<Retention>> {
        let item: Option<RetentionItem> = self.get(key(workspace), Read::Consistent).await?;
        item.map(|item| retention(item.days)).transpose()
    }

    pub async fn expired_retentions(&self) -> Result<Vec<(Workspace, Retention)>> {
        let items: Vec<RetentionItem> = self.list_all(LIST, "").await?;
        let read = |item: RetentionItem| {
            Ok((Workspace::from_stored(item.workspace), retention(item.days)?))
        };
        items.into_iter().map(read).collect()
    }

    pub async fn set_expired_retention(
        &self,
        workspace: &Workspace,
        retention: Option<Retention>,
        entry: &AuditEntry,
    ) -> Result<()> {
        let change = match retention.map(Retention::days) {
            Some(days) => {
                let fields = RetentionItem { workspace: workspace.to_string(), days };
                Change::put(Item::new(key(workspace), &fields)?)
            }
            None => Change::delete(key(workspace)),
        };
        self.commit_audited(vec![change], entry).await.map(drop)
    }
}

fn key(workspace: &Workspace) -> Key {
    Key::new(LIST, workspace.as_str())
}

fn retention(days: i64) -> Result<Retention> {
    Retention::of_days(days).ok_or_else(|| StoreError::malformed("its days are out of range"))
}
