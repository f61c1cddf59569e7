//! Shared reports. Each is stored twice: under its token's hash, and in its workspace's list.

use linnet_domain::{
    Actor, AuditEntry, Cursor, LinkId, Order, Page, SecretHash, Share, ShareId, Workspace,
};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Read};
use crate::links::link_item::{domain_name, link_key};
use crate::{List, Result, Store, StoreError};

#[derive(Serialize, Deserialize)]
struct ShareItem {
    id: String,
    hash: String,
    workspace: String,
    /// Its domain, code and id.
    link: Option<[String; 3]>,
    filters: Vec<(String, String)>,
    created_at: i64,
    created_by: String,
    expires_at: i64,
    ttl: i64,
}

/// Here and below, a share may have expired: such an item stays readable for days.
impl Store {
    pub async fn share_behind(&self, token: SecretHash) -> Result<Option<Share>> {
        self.get(by_token(token), Read::Consistent).await?.map(decode).transpose()
    }

    pub async fn share(&self, workspace: &Workspace, id: &ShareId) -> Result<Option<Share>> {
        self.get(Key::new(list_of(workspace), id.as_str()), Read::Consistent)
            .await?
            .map(decode)
            .transpose()
    }

    /// Newest first.
    pub async fn shares(
        &self,
        workspace: &Workspace,
        after: Option<&Cursor>,
        limit: usize,
    ) -> Result<Page<Share>> {
        let partition = list_of(workspace);
        self.list(List { order: Order::NewestFirst, ..List::new(&partition, after, limit) })
            .await?
            .try_map(decode)
    }

    pub async fn save_share(&self, share: &Share, entry: &AuditEntry) -> Result<()> {
        let link = share
            .link
            .as_ref()
            .map(|(key, id)| [domain_name(&key.domain), key.code.as_str(), id.as_str()]);
        let fields = ShareItem {
            id: share.id.to_string(),
            hash: share.token.to_string(),
            workspace: share.workspace.to_string(),
            link: link.map(|link| link.map(str::to_owned)),
            filters: share.filters.clone(),
            created_at: share.created_at.as_millisecond(),
            created_by: share.created_by.to_string(),
            expires_at: share.expires_at.as_millisecond(),
            ttl: share.expires_at.as_second() + 1,
        };
        let puts = keys(share).into_iter().map(|key| Item::new(key, &fields).map(Change::put));
        self.commit_audited(puts.collect::<Result<_>>()?, entry).await.map(drop)
    }

    pub async fn delete_share(&self, share: &Share, entry: &AuditEntry) -> Result<()> {
        self.commit_audited(keys(share).map(Change::delete).into(), entry).await.map(drop)
    }
}

fn keys(share: &Share) -> [Key; 2] {
    [by_token(share.token), Key::new(list_of(&share.workspace), share.id.as_str())]
}

fn by_token(token: SecretHash) -> Key {
    Key::new(format!("share#{token}"), "share")
}

fn list_of(workspace: &Workspace) -> String {
    format!("shares#{workspace}")
}

fn decode(item: ShareItem) -> Result<Share> {
    Ok(Share {
        id: ShareId::from_stored(item.id),
        token: item.hash.parse().map_err(StoreError::malformed)?,
        workspace: Workspace::from_stored(item.workspace),
        link: item
            .link
            .map(|[domain, code, id]| (link_key(&domain, &code), LinkId::from_stored(id))),
        filters: item.filters,
        created_at: time(item.created_at)?,
        created_by: Actor::from_stored(item.created_by),
        expires_at: time(item.expires_at)?,
    })
}
