//! The audit trail. Entries are only ever added. Each is in the commit of the change that it tells of.

use linnet_domain::{Actor, AuditEntry, Cursor, Order, Page, Title, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key};
use crate::links::link_item::NOBODY;
use crate::{List, Result, Store, StoreError, Write};

/// The partition of the listing index that has every workspace's entries. Those of links all have a `#`.
const EVERYONES: &str = "audit";
const PAST_EVERY_ID: &str = "~";

#[derive(Serialize, Deserialize)]
struct EntryItem {
    at: i64,
    workspace: Option<String>,
    actor: String,
    actor_name: Option<String>,
    action: String,
    subject: String,
    detail: Option<String>,
    list_pk: String,
    list_sk: String,
}

impl Store {
    /// Newest first. With no workspace, everyone's, which may be a second out of date.
    pub async fn audit_trail(
        &self,
        workspace: Option<&Workspace>,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<AuditEntry>> {
        let page = if workspace.is_some() {
            let partition = &partition(workspace);
            self.list_items(List {
                order: Order::NewestFirst,
                ..List::new(partition, after, limit)
            })
            .await?
        } else {
            let before = after.map_or(PAST_EVERY_ID, |cursor| &cursor.0);
            self.backend.query_listing(EVERYONES, before, limit).await?
        };
        page.try_map(|item| item.decode::<EntryItem>()?.try_into())
    }

    /// For work that takes many commits, or none in this table. Call it before that work.
    pub async fn add_to_audit_trail(&self, entry: &AuditEntry) -> Result<()> {
        self.commit_audited(Vec::new(), entry).await.map(drop)
    }

    pub(crate) async fn commit_audited(
        &self,
        mut changes: Vec<Change>,
        entry: &AuditEntry,
    ) -> Result<Write> {
        changes.push(self.audit_change(entry)?);
        self.commit(changes).await
    }

    pub(crate) fn audit_change(&self, entry: &AuditEntry) -> Result<Change> {
        let AuditEntry { at, workspace, actor, actor_name, action, subject, detail } = entry;
        let key = Key::new(partition(workspace.as_ref()), self.sortable_id(*at));
        let fields = EntryItem {
            at: at.as_millisecond(),
            workspace: workspace.as_ref().map(Workspace::to_string),
            actor: actor.to_string(),
            actor_name: actor_name.as_ref().map(Title::to_string),
            action: action.to_string(),
            subject: subject.clone(),
            detail: detail.clone(),
            list_pk: EVERYONES.to_owned(),
            list_sk: key.sort.clone(),
        };
        Ok(Change::Put(Item::new(key, &fields)?, Condition::Absent))
    }
}

fn partition(workspace: Option<&Workspace>) -> String {
    format!("audit#{}", workspace.map_or(NOBODY, Workspace::as_str))
}

impl TryFrom<EntryItem> for AuditEntry {
    type Error = StoreError;

    fn try_from(item: EntryItem) -> Result<Self> {
        Ok(Self {
            at: time(item.at)?,
            workspace: item.workspace.map(Workspace::from_stored),
            actor: Actor::from_stored(item.actor),
            actor_name: item.actor_name.map(Title::from_stored),
            action: item.action.parse().map_err(StoreError::malformed)?,
            subject: item.subject,
            detail: item.detail,
        })
    }
}
