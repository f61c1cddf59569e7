//! Imports, and taking back the links that one made.

use linnet_domain::{ImportRun, Link, RunId, Workspace};
use serde::{Deserialize, Serialize};

use super::{link_item, unchanged};
use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Read};
use crate::{Notices, RequestName, Result, Store, Urgency, Write};

#[derive(Serialize, Deserialize)]
struct RunItem {
    workspace: Option<String>,
    started_at: i64,
}

impl Store {
    pub async fn start_import(&self, run: &ImportRun) -> Result<()> {
        let fields = RunItem {
            workspace: run.workspace.as_ref().map(Workspace::to_string),
            started_at: run.started_at.as_millisecond(),
        };
        self.commit(vec![Change::put(Item::new(run_key(&run.id), &fields)?)]).await.map(drop)
    }

    pub async fn import_run(&self, id: &RunId) -> Result<Option<ImportRun>> {
        let item = self.get(run_key(id), Read::Consistent).await?;
        let run = |RunItem { workspace, started_at }| {
            let workspace = workspace.map(Workspace::from_stored);
            Ok(ImportRun { id: id.clone(), workspace, started_at: time(started_at)? })
        };
        item.map(run).transpose()
    }

    /// Deletes a link and frees every name that it holds, unless it has changed since it was read.
    pub async fn remove_imported(&self, link: &Link, notices: &Notices) -> Result<Write> {
        let mut changes = vec![Change::Delete(link_item::key(&link.key), unchanged(link))];
        changes.extend(RequestName::external_of(link).map(RequestName::release));
        changes.extend(self.release_spelling(link).await?);
        self.commit_to_link(link, Urgency::Usual, changes, notices).await
    }
}

fn run_key(run: &RunId) -> Key {
    Key::new(format!("import#{run}"), "run")
}
