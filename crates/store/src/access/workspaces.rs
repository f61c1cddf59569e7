//! The list of workspaces, by which root finds every link without a scan.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use linnet_domain::{Cursor, Order, Page, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Item, Key, When};
use crate::{List, Store, StoreError};

const LIST: &str = "workspaces";
const PAGE: usize = 250;

/// The workspaces that this process has put on the list. Writing one for each link would make a hot key.
#[derive(Default)]
pub(crate) struct Noted(Mutex<BTreeSet<Workspace>>);

#[derive(Serialize, Deserialize)]
struct WorkspaceItem {
    name: String,
}

impl Noted {
    fn names(&self) -> MutexGuard<'_, BTreeSet<Workspace>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    /// Call this before a workspace gets anything. `default` always exists, and is not stored.
    pub async fn note_workspace(&self, workspace: &Workspace) -> Result<(), StoreError> {
        if *workspace == Workspace::default() || self.noted.names().contains(workspace) {
            return Ok(());
        }
        let fields = WorkspaceItem { name: workspace.to_string() };
        let item = Item::new(Key::new(LIST, workspace.as_str()), &fields)?;
        self.commit(vec![Change::Put(item, When::Always)]).await.map(drop)?;
        self.noted.names().insert(workspace.clone());
        Ok(())
    }

    /// `default`, then the rest by name.
    pub async fn workspaces(&self, after: Option<&Cursor>) -> Result<Page<Workspace>, StoreError> {
        let list =
            List { partition: LIST, prefix: "", after, limit: PAGE, order: Order::OldestFirst };
        let Page { items, next } = self.list::<WorkspaceItem>(list).await?;
        let stored = items.into_iter().map(|item| Workspace::from_stored(item.name));
        Ok(Page {
            items: after.is_none().then(Workspace::default).into_iter().chain(stored).collect(),
            next,
        })
    }
}
