//! The dashboard's sessions, and the tickets that open one.

use linnet_domain::{KeyId, SecretHash, Session};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Item, Key, Read, When};
use crate::{Store, StoreError, Write};

/// A session never changes, so a delete on this condition succeeds only once.
const REVISION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct SessionItem {
    key: String,
    seal: String,
    ends_at: i64,
    ttl: i64,
    rev: u64,
}

impl Store {
    pub async fn save_session(&self, session: &Session) -> Result<(), StoreError> {
        let fields = SessionItem {
            key: session.key.to_string(),
            seal: session.seal.to_string(),
            ends_at: session.ends_at.as_millisecond(),
            ttl: session.ends_at.as_second(),
            rev: REVISION,
        };
        let put = Change::Put(Item::new(place(session.token), &fields)?, When::Always);
        self.commit(vec![put]).await.map(drop)
    }

    /// It may have ended: an expired item stays readable for days.
    pub async fn session(&self, token: SecretHash) -> Result<Option<Session>, StoreError> {
        let item: Option<SessionItem> = self.get(place(token), Read::Consistent).await?;
        let Some(item) = item else { return Ok(None) };
        Ok(Some(Session {
            token,
            key: KeyId::from_stored(item.key),
            seal: item.seal.parse().map_err(StoreError::malformed)?,
            ends_at: time(item.ends_at)?,
        }))
    }

    pub async fn delete_session(&self, token: SecretHash) -> Result<Write, StoreError> {
        let delete = Change::Delete(place(token), When::unchanged(REVISION));
        self.commit(vec![delete]).await
    }
}

fn place(token: SecretHash) -> Key {
    Key::new(format!("session#{token}"), "session")
}
