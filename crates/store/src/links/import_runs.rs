//! Imports, and the links that each made, so that one can be taken back.

use std::collections::BTreeSet;

use linnet_domain::{Cursor, ImportRun, Link, Page, RunId, Workspace};
use serde::{Deserialize, Serialize};

use super::link_item::{self, domain_name, link_key};
use super::unchanged;
use crate::backend::item::{bucket_of, time};
use crate::backend::{Change, Item, Key, Read, Table};
use crate::{List, Notices, RequestName, Result, Store, Write};

/// An import makes more links in a second than one partition takes.
const BUCKETS: usize = 8;
/// A day longer than a run can be undone.
const ENTRY_SECONDS: i64 = (ImportRun::UNDO_DAYS + 1) * 86_400;

#[derive(Serialize, Deserialize)]
struct RunItem {
    workspace: Option<String>,
    started_at: i64,
}

#[derive(Serialize, Deserialize)]
struct EntryItem {
    domain: String,
    code: String,
    ttl: i64,
}

/// The write that lists a new link under its run.
pub(super) fn entry(link: &Link, run: &RunId) -> Result<Change> {
    let fields = EntryItem {
        domain: domain_name(&link.key.domain).to_owned(),
        code: link.key.code.to_string(),
        ttl: link.origin.stored_at.as_second() + ENTRY_SECONDS,
    };
    Ok(Change::put(Item::new(entry_key(link, run), &fields)?))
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

    /// The links that a run made and that are still here. A cursor is a bucket's digit, and a place in it.
    pub async fn links_of_run(
        &self,
        run: &RunId,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<Link>> {
        let (digit, place) =
            after.and_then(|cursor| cursor.0.split_at_checked(1)).unwrap_or(("0", ""));
        let mut bucket = digit.parse().unwrap_or(0);
        let mut keys = BTreeSet::new();
        let mut place = (!place.is_empty()).then(|| Cursor(place.to_owned()));
        while bucket < BUCKETS && keys.len() < limit {
            let partition = &partition(run, bucket);
            let limit = limit - keys.len();
            let list = List::new(partition, place.as_ref(), limit);
            let page: Page<EntryItem> = self.list(list).await?;
            keys.extend(
                page.items
                    .iter()
                    .map(|entry| link_item::key(&link_key(&entry.domain, &entry.code))),
            );
            bucket += usize::from(page.next.is_none());
            place = page.next;
        }
        let items = self.backend.get_many(Table::Links, keys, Read::Consistent).await?;
        let mut links = items.iter().map(link_item::decode).collect::<Result<Vec<_>, _>>()?;
        links.retain(|link| link.origin.import_run.as_ref() == Some(run));
        let place = place.map(|place| place.0).unwrap_or_default();
        Ok(Page {
            items: links,
            next: (bucket < BUCKETS).then(|| Cursor(format!("{bucket}{place}"))),
        })
    }

    /// Deletes a link and frees every name that it holds, unless it has changed since it was read.
    pub async fn remove_imported(
        &self,
        link: &Link,
        run: &RunId,
        notices: &Notices,
    ) -> Result<Write> {
        let mut changes = vec![
            Change::Delete(link_item::key(&link.key), unchanged(link)),
            Change::delete(entry_key(link, run)),
        ];
        changes.extend(RequestName::external_of(link).map(RequestName::release));
        changes.extend(self.release_spelling(link).await?);
        self.commit_to_link(link, changes, notices).await
    }
}

fn run_key(run: &RunId) -> Key {
    Key::new(format!("import#{run}"), "run")
}

fn entry_key(link: &Link, run: &RunId) -> Key {
    Key::new(partition(run, bucket_of(link.id.as_str(), BUCKETS)), link.id.as_str())
}

fn partition(run: &RunId, bucket: usize) -> String {
    format!("import#{run}#{bucket}")
}
