//! Roles for whole mail domains and groups.

use linnet_domain::{AuditEntry, Grant, Grantee, GroupName, Host, Workspace};
use serde::{Deserialize, Serialize};

use crate::backend::{Change, Item, Key};
use crate::{Result, Store, StoreError, prefix_of};

const LIST: &str = "grants";

#[derive(Serialize, Deserialize)]
struct GrantItem {
    workspace: String,
    grantee: GranteeItem,
    role: String,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", content = "name", rename_all = "snake_case")]
enum GranteeItem {
    Domain(String),
    Group(String),
}

impl Store {
    /// One workspace's grants, or everyone's.
    pub async fn grants(&self, workspace: Option<&Workspace>) -> Result<Vec<Grant>> {
        let read = |GrantItem { workspace, grantee, role }| {
            Ok(Grant {
                workspace: Workspace::from_stored(workspace),
                grantee: match grantee {
                    GranteeItem::Domain(host) => Grantee::Domain(Host::from_stored(host)),
                    GranteeItem::Group(name) => Grantee::Group(GroupName::from_stored(name)),
                },
                role: role.parse().map_err(StoreError::malformed)?,
            })
        };
        self.list_all(LIST, &prefix_of(workspace)).await?.into_iter().map(read).collect()
    }

    pub async fn save_grant(&self, grant: &Grant, entry: &AuditEntry) -> Result<()> {
        let (key, grantee) = place(grant);
        let fields = GrantItem {
            workspace: grant.workspace.to_string(),
            grantee,
            role: grant.role.to_string(),
        };
        let put = Change::put(Item::new(key, &fields)?);
        self.commit_audited(vec![put], entry).await.map(drop)
    }

    pub async fn delete_grant(&self, grant: &Grant, entry: &AuditEntry) -> Result<()> {
        self.commit_audited(vec![Change::delete(place(grant).0)], entry).await.map(drop)
    }
}

fn place(Grant { workspace, grantee, .. }: &Grant) -> (Key, GranteeItem) {
    let (name, item) = match grantee {
        Grantee::Domain(host) => (format!("domain#{host}"), GranteeItem::Domain(host.to_string())),
        Grantee::Group(name) => (format!("group#{name}"), GranteeItem::Group(name.to_string())),
    };
    (Key::new(LIST, format!("{workspace}#{name}")), item)
}
