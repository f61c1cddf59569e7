//! The list of workspaces, by which root finds every link without a scan.

use linnet_domain::{AuditEntry, Cursor, Order, Page, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Condition, Item, Key};
use crate::{List, Result, Store, Write};

const LIST: &str = "workspaces";
const PAGE: usize = 250;

#[derive(Serialize, Deserialize)]
struct WorkspaceItem {
    name: String,
}

impl Store {
    /// Call this before a workspace gets anything. `default` always exists, and is not stored.
    pub async fn note_workspace(&self, workspace: &Workspace) -> Result<()> {
        if *workspace == Workspace::default() || self.known_workspaces.contains(workspace) {
            return Ok(());
        }
        self.commit(vec![Change::put(item(workspace)?)]).await.map(drop)?;
        self.known_workspaces.insert(workspace.clone());
        Ok(())
    }

    /// Lost if it exists.
    pub async fn create_workspace(
        &self,
        workspace: &Workspace,
        entry: &AuditEntry,
    ) -> Result<Write> {
        if *workspace == Workspace::default() {
            return Ok(Write::Lost);
        }
        self.commit_audited(vec![Change::Put(item(workspace)?, Condition::Absent)], entry).await
    }

    /// The next in the order of [`Self::workspaces`].
    pub(crate) async fn workspace_after(&self, workspace: &Workspace) -> Result<Option<Workspace>> {
        let after = (*workspace != Workspace::default()).then(|| Cursor(workspace.to_string()));
        let after = after.as_ref();
        let order = Order::OldestFirst;
        let page = self.list(List { order, ..List::new(LIST, after, 1) }).await?;
        Ok(page.items.first().map(|item: &WorkspaceItem| Workspace::from_stored(&item.name)))
    }

    /// `default`, then the rest by name.
    pub async fn workspaces(&self, after: Option<&Cursor>) -> Result<Page<Workspace>> {
        let list = List::new(LIST, after, PAGE);
        let Page { items, next } = self.list::<WorkspaceItem>(list).await?;
        let stored = items.into_iter().map(|item| Workspace::from_stored(item.name));
        Ok(Page {
            items: after.is_none().then(Workspace::default).into_iter().chain(stored).collect(),
            next,
        })
    }
}

fn item(workspace: &Workspace) -> Result<Item> {
    Item::new(Key::new(LIST, workspace.as_str()), &WorkspaceItem { name: workspace.to_string() })
}
