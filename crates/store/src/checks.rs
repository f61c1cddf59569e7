//! Checking targets: which workspaces do, what was found, and when each host may be asked.

pub(crate) mod checkup_item;

use std::collections::{BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{AuditEntry, Finding, Link, Secret, Sign, Target, Title, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key, Predicate, Read, Table};
use crate::{Result, Store};

const CHECKING: &str = "checking";
/// A little longer than any finding is used for.
const FINDING_LIFE: SignedDuration = SignedDuration::from_hours(8 * 24);

#[derive(Serialize, Deserialize)]
struct CheckingItem {
    workspace: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, Deserialize)]
struct FindingItem {
    title: Option<String>,
    unclear: Option<String>,
    dead: Option<String>,
    postponed: bool,
    failures: u8,
    at: i64,
    ttl: i64,
}

#[derive(Serialize, Deserialize)]
struct TurnItem {
    free_at: i64,
    ttl: i64,
}

impl Store {
    pub async fn checking_workspaces(&self) -> Result<Vec<Workspace>> {
        let items: Vec<CheckingItem> = self.list_all(CHECKING, "").await?;
        Ok(items.into_iter().map(|item| Workspace::from_stored(item.workspace)).collect())
    }

    pub async fn checks_targets(&self, workspace: &Workspace) -> Result<bool> {
        Ok(!self.checking_among([workspace]).await?.is_empty())
    }

    pub(crate) async fn checking_among(
        &self,
        workspaces: impl IntoIterator<Item = &Workspace>,
    ) -> Result<HashSet<Workspace>> {
        let keys: BTreeSet<_> = workspaces.into_iter().map(checking_key).collect();
        if keys.is_empty() {
            return Ok(HashSet::new());
        }
        let items = self.backend.get_many(Table::Links, keys, Read::Consistent).await?;
        Ok(items.into_iter().map(|item| Workspace::from_stored(item.key.sort)).collect())
    }

    pub async fn set_checking(
        &self,
        workspace: &Workspace,
        is_on: bool,
        entry: &AuditEntry,
    ) -> Result<()> {
        let item =
            Item::new(checking_key(workspace), &CheckingItem { workspace: workspace.to_string() })?;
        let change = if is_on { Change::put(item) } else { Change::delete(item.key) };
        self.commit_audited(vec![change], entry).await.map(drop)
    }

    /// One that cannot be read is as good as none.
    pub async fn finding(&self, workspace: &Workspace, target: &Target) -> Result<Option<Finding>> {
        let item = self
            .backend
            .get(Table::Links, finding_key(workspace, target), Read::Consistent)
            .await?;
        let read = |item: FindingItem| {
            let failed = item
                .dead
                .map(Sign::Dead)
                .or(item.unclear.map(Sign::Unclear))
                .or(item.postponed.then_some(Sign::Postponed));
            let sign = failed.unwrap_or(Sign::Alive(item.title.map(Title::from_stored)));
            Some(Finding { sign, failures: item.failures, checked_at: time(item.at).ok()? })
        };
        Ok(item.and_then(|item| read(item.decode().ok()?)))
    }

    pub async fn save_finding(
        &self,
        workspace: &Workspace,
        target: &Target,
        finding: &Finding,
    ) -> Result<()> {
        let (title, unclear, dead) = match finding.sign.clone() {
            Sign::Alive(title) => (title.map(|title| title.to_string()), None, None),
            Sign::Unclear(cause) => (None, Some(cause), None),
            Sign::Dead(cause) => (None, None, Some(cause)),
            Sign::Postponed => (None, None, None),
        };
        let fields = FindingItem {
            title,
            unclear,
            dead,
            postponed: finding.sign == Sign::Postponed,
            failures: finding.failures,
            at: finding.checked_at.as_millisecond(),
            ttl: (finding.checked_at + FINDING_LIFE).as_second(),
        };
        self.commit(vec![Change::put(Item::new(finding_key(workspace, target), &fields)?)])
            .await
            .map(drop)
    }

    /// They hold the titles of its pages.
    pub(crate) async fn erase_findings(&self, link: &Link) -> Result<()> {
        let Some(workspace) = link.workspace.as_ref().filter(|_| link.state.checkup.is_some())
        else {
            return Ok(());
        };
        let keys: BTreeSet<_> =
            link.routing.targets().map(|target| finding_key(workspace, target)).collect();
        self.backend
            .commit_each(Table::Links, keys.into_iter().map(Change::delete).collect())
            .await
            .map(drop)
    }

    /// Keeps every process from asking the host until `until`. If someone else has its turn, returns when that ends.
    pub async fn take_turn(
        &self,
        host: &str,
        now: Timestamp,
        until: Timestamp,
    ) -> Result<Option<Timestamp>> {
        let is_free = Condition::AbsentOr(Predicate::Below("free_at", now.as_millisecond()));
        let Some(failed) =
            self.backend.commit(Table::Limits, vec![turn(host, until, is_free)?]).await?
        else {
            return Ok(None);
        };
        let taken = failed.found.map(|item| time(item.decode::<TurnItem>()?.free_at));
        Ok(Some(taken.transpose()?.unwrap_or(now)))
    }

    /// For a host that has asked to be left alone.
    pub async fn extend_turn(&self, host: &str, until: Timestamp) -> Result<()> {
        let is_later = Condition::AbsentOr(Predicate::Below("free_at", until.as_millisecond()));
        self.backend.commit(Table::Limits, vec![turn(host, until, is_later)?]).await.map(drop)
    }
}

fn checking_key(workspace: &Workspace) -> Key {
    Key::new(CHECKING, workspace.as_str())
}

/// Each workspace has its own, so that none can tell what another links to.
fn finding_key(workspace: &Workspace, target: &Target) -> Key {
    Key::new(
        format!("finding#{workspace}#{}", Secret::offered(target.without_fragment()).hash()),
        "finding",
    )
}

fn turn(host: &str, until: Timestamp, condition: Condition) -> Result<Change> {
    let key = Key::new(format!("turn#{}", Secret::offered(host).hash()), "turn");
    let fields = TurnItem { free_at: until.as_millisecond(), ttl: until.as_second() + 60 };
    Ok(Change::Set(Item::new(key, &fields)?, condition))
}
