//! Imports, and taking back what one made or changed.

use jiff::Timestamp;
use linnet_domain::{Cursor, ImportRun, Link, LinkKey, Order, Page, RunId, Workspace};
use serde::{Deserialize, Serialize};

use super::link_item::{self, domain_name, link_key};
use super::unchanged;
use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key, Read};
use crate::{List, Notices, RequestName, Result, Store, Urgency, Write};

const CHANGED: &str = "changed#";

#[derive(Serialize, Deserialize)]
struct RunItem {
    workspace: Option<String>,
    started_at: i64,
}

#[derive(Serialize, Deserialize)]
struct ListedItem {
    run: String,
    workspace: Option<String>,
    started_at: i64,
    source: Option<String>,
    ttl: i64,
}

#[derive(Serialize, Deserialize)]
struct ChangedItem {
    domain: String,
    code: String,
    id: String,
    revision: u64,
    ttl: i64,
}

/// A link that was there before an import, and that the import changed.
pub struct Overwritten {
    pub key: LinkKey,
    id: String,
    /// What the import's first change made it.
    revision: u64,
    note: Key,
}

impl Store {
    /// It is lost if the run has begun before.
    pub async fn start_import(&self, run: &ImportRun) -> Result<Write> {
        let workspace = run.workspace.as_ref().map(Workspace::to_string);
        let started_at = run.started_at.as_millisecond();
        let own =
            Item::new(run_key(&run.id), &RunItem { workspace: workspace.clone(), started_at })?;
        let ttl = ImportRun::last_undo_of(run.started_at).as_second();
        let listed = ListedItem {
            run: run.id.to_string(),
            workspace,
            started_at,
            source: run.source.clone(),
            ttl,
        };
        let mut changes = vec![Change::Put(own, Condition::Absent)];
        for workspace in run.workspace.iter().map(Some).chain([None]) {
            let place = Key::new(list_of(workspace), self.sortable_id(run.started_at));
            changes.push(Change::put(Item::new(place, &listed)?));
        }
        self.commit(changes).await
    }

    pub async fn import_run(&self, id: &RunId) -> Result<Option<ImportRun>> {
        let item = self.get(run_key(id), Read::Consistent).await?;
        let run = |RunItem { workspace, started_at }| {
            let workspace = workspace.map(Workspace::from_stored);
            Ok(ImportRun { id: id.clone(), workspace, started_at: time(started_at)?, source: None })
        };
        item.map(run).transpose()
    }

    /// One workspace's or everyone's, newest first. Some may be too old to undo.
    pub async fn latest_imports(
        &self,
        workspace: Option<&Workspace>,
        limit: usize,
    ) -> Result<Vec<ImportRun>> {
        let list = &list_of(workspace);
        let page =
            self.list(List { order: Order::NewestFirst, ..List::new(list, None, limit) }).await?;
        let run = |ListedItem { run, workspace, started_at, source, .. }| {
            let workspace = workspace.map(Workspace::from_stored);
            Ok(ImportRun {
                id: RunId::from_stored(run),
                workspace,
                started_at: time(started_at)?,
                source,
            })
        };
        page.items.into_iter().map(run).collect()
    }

    pub async fn overwritten_by(
        &self,
        run: &RunId,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<Overwritten>> {
        let partition = &run_key(run).partition;
        let page =
            self.list_items(List { prefix: CHANGED, ..List::new(partition, after, limit) }).await?;
        page.try_map(|item| {
            let ChangedItem { domain, code, id, revision, .. } = item.decode()?;
            Ok(Overwritten { key: link_key(&domain, &code), id, revision, note: item.key })
        })
    }

    /// The link as it is and as it was before the import. `None` if it has been erased or deleted since.
    pub async fn before_import(&self, overwritten: &Overwritten) -> Result<Option<(Link, Link)>> {
        let link =
            self.link(&overwritten.key).await?.filter(|link| link.id.as_str() == overwritten.id);
        let Some(link) = link else { return Ok(None) };
        Ok(self.link_before(&link, overwritten.revision).await?.map(|before| (link, before)))
    }

    pub async fn forget_overwritten(&self, overwritten: Overwritten) -> Result<()> {
        self.commit(vec![Change::delete(overwritten.note)]).await.map(drop)
    }

    /// The write that notes a run's change to a link, unless an earlier one is noted.
    pub(super) async fn note_change(
        &self,
        run: &RunId,
        link: &Link,
        revision: u64,
        now: Timestamp,
    ) -> Result<Option<Change>> {
        let key = Key::new(run_key(run).partition, format!("{CHANGED}{}", link.id));
        if self.get::<ChangedItem>(key.clone(), Read::Consistent).await?.is_some() {
            return Ok(None);
        }
        let fields = ChangedItem {
            domain: domain_name(&link.key.domain).to_owned(),
            code: link.key.code.to_string(),
            id: link.id.to_string(),
            revision,
            ttl: ImportRun::last_undo_of(now).as_second(),
        };
        Ok(Some(Change::put(Item::new(key, &fields)?)))
    }

    /// Deletes a link and frees every name that it holds, unless it has changed since it was read.
    pub async fn remove_imported(&self, link: &Link, notices: &Notices) -> Result<Write> {
        let mut changes = vec![Change::Delete(link_item::key(&link.key), unchanged(link))];
        changes.extend(RequestName::external_of(link).map(RequestName::release));
        changes.extend(self.release_spelling(link).await?);
        self.commit_to_link(link, Urgency::Usual, changes, notices).await
    }
}

fn list_of(workspace: Option<&Workspace>) -> String {
    workspace.map_or_else(|| "imports".to_owned(), |workspace| format!("imports#{workspace}"))
}

fn run_key(run: &RunId) -> Key {
    Key::new(format!("import#{run}"), "run")
}
