//! API keys.

use jiff::Timestamp;
use linnet_domain::{Actor, ApiKey, AuditEntry, Cursor, Handover, KeyId, Page, Title, Workspace};
use serde::{Deserialize, Serialize};

use super::handovers;
use crate::backend::item::{RESTRICTED_FORMAT, USUAL_FORMAT, time};
use crate::backend::{Change, Item, Key, Read};
use crate::{List, Result, Store, StoreError, Urgency, prefix_of};

/// Every request reads its key consistently, and a partition serves 3,000 such reads a second.
const COPIES: u32 = 4;
const LIST: &str = "keys";
const PAGE: usize = 100;

#[derive(Serialize, Deserialize)]
struct KeyItem {
    id: String,
    workspace: String,
    role: String,
    name: Option<String>,
    hash: String,
    created_at: i64,
    created_by: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires_at: Option<i64>,
    revoked_at: Option<i64>,
}

impl Store {
    /// The key as it is now, revoked or not.
    pub async fn api_key(&self, id: &KeyId) -> Result<Option<ApiKey>> {
        let key = copy(id, rand::random_range(0..COPIES));
        let item: Option<KeyItem> = self.get(key, Read::Consistent).await?;
        item.map(ApiKey::try_from).transpose()
    }

    /// Writes all copies together. A key's only change is its revocation, so this needs no condition.
    pub async fn save_api_key(
        &self,
        key: &ApiKey,
        handover: Option<&Handover>,
        entry: &AuditEntry,
    ) -> Result<()> {
        let fields = KeyItem::from(key);
        let places = (0..COPIES).map(|number| copy(&key.id, number));
        let places = places.chain([Key::new(LIST, format!("{}#{}", key.workspace, key.id))]);
        let format = if key.expires_at.is_some() { RESTRICTED_FORMAT } else { USUAL_FORMAT };
        let put = |place| Ok(Change::put(Item { format, ..Item::new(place, &fields)? }));
        let puts = places.map(put).chain(handover.map(handovers::put));
        let changes = puts.chain([self.audit_change(entry)]).collect::<Result<_>>()?;
        self.commit_as(Urgency::urgent_if(key.revoked_at.is_some()), changes).await.map(drop)
    }

    /// One workspace's keys, or everyone's.
    pub async fn api_keys(
        &self,
        workspace: Option<&Workspace>,
        after: Option<&Cursor>,
    ) -> Result<Page<ApiKey>> {
        let prefix = &prefix_of(workspace);
        let page = self.list(List { prefix, ..List::new(LIST, after, PAGE) }).await?;
        page.try_map(|item: KeyItem| item.try_into())
    }

    pub async fn all_api_keys(&self, workspace: &Workspace) -> Result<Vec<ApiKey>> {
        let items: Vec<KeyItem> = self.list_all(LIST, &prefix_of(Some(workspace))).await?;
        items.into_iter().map(ApiKey::try_from).collect()
    }
}

fn copy(id: &KeyId, number: u32) -> Key {
    Key::new(format!("key#{id}#{number}"), "key")
}

impl From<&ApiKey> for KeyItem {
    fn from(key: &ApiKey) -> Self {
        Self {
            id: key.id.to_string(),
            workspace: key.workspace.to_string(),
            role: key.role.to_string(),
            name: key.name.as_ref().map(Title::to_string),
            hash: key.hash.to_string(),
            created_at: key.created_at.as_millisecond(),
            created_by: key.created_by.to_string(),
            expires_at: key.expires_at.map(Timestamp::as_millisecond),
            revoked_at: key.revoked_at.map(Timestamp::as_millisecond),
        }
    }
}

impl TryFrom<KeyItem> for ApiKey {
    type Error = StoreError;

    fn try_from(item: KeyItem) -> Result<Self> {
        Ok(Self {
            id: KeyId::from_stored(item.id),
            workspace: Workspace::from_stored(item.workspace),
            role: item.role.parse().map_err(StoreError::malformed)?,
            name: item.name.map(Title::from_stored),
            hash: item.hash.parse().map_err(StoreError::malformed)?,
            created_at: time(item.created_at)?,
            created_by: Actor::from_stored(item.created_by),
            expires_at: item.expires_at.map(time).transpose()?,
            revoked_at: item.revoked_at.map(time).transpose()?,
        })
    }
}
