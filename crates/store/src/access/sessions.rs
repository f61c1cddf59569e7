//! The dashboard's sessions, and the tickets that open one.

use jiff::Timestamp;
use linnet_domain::{AuditEntry, Holder, KeyId, PersonId, SecretHash, Session};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Attributes, Change, Condition, Item, Key, MAX_CHANGES, Read, TTL};
use crate::{Result, Store, StoreError, Urgency, Write};

/// A session never changes, so a delete on this condition succeeds only once.
const REVISION: u64 = 1;
/// Stands before a person's id where a key's would be. An older Linnet finds no such key, and signs them out.
const PERSON: &str = "person:";

#[derive(Serialize, Deserialize)]
struct SessionItem {
    key: String,
    seal: String,
    ends_at: i64,
    ttl: i64,
    rev: u64,
}

impl Store {
    /// If there are more entries than fit in its commit, the others go before it.
    pub async fn save_session(&self, session: &Session, entries: &[AuditEntry]) -> Result<()> {
        let fields = SessionItem {
            key: match &session.holder {
                Holder::Key(id) => id.to_string(),
                Holder::Person(id) => format!("{PERSON}{id}"),
            },
            seal: session.seal.to_string(),
            ends_at: session.ends_at.as_millisecond(),
            ttl: session.ends_at.as_second(),
            rev: REVISION,
        };
        let (earlier, along) = entries.split_at(entries.len().saturating_sub(MAX_CHANGES - 1));
        for entry in earlier {
            self.add_to_audit_trail(entry).await?;
        }
        let put = Change::put(Item::new(place(session.token), &fields)?);
        let changes = along.iter().map(|entry| self.audit_change(entry)).chain([Ok(put)]);
        // Whoever is to block a link may have to sign in first.
        self.commit_as(Urgency::Urgent, changes.collect::<Result<_, _>>()?).await.map(drop)
    }

    /// It may have ended: an expired item stays readable for days.
    pub async fn session(&self, token: SecretHash) -> Result<Option<Session>> {
        let item: Option<SessionItem> = self.get(place(token), Read::Consistent).await?;
        let Some(item) = item else { return Ok(None) };
        Ok(Some(Session {
            token,
            holder: match item.key.strip_prefix(PERSON) {
                Some(id) => Holder::Person(PersonId::from_stored(id)),
                None => Holder::Key(KeyId::from_stored(item.key)),
            },
            seal: item.seal.parse().map_err(StoreError::malformed)?,
            ends_at: time(item.ends_at)?,
        }))
    }

    pub async fn delete_session(&self, token: SecretHash) -> Result<Write> {
        let delete = Change::Delete(place(token), Condition::unchanged(REVISION));
        self.commit_as(Urgency::Urgent, vec![delete]).await
    }

    /// Uses up an attempt at single sign-on. It is lost if that was used before.
    pub async fn spend_sign_on(&self, attempt: SecretHash, ends_at: Timestamp) -> Result<Write> {
        let fields = Attributes::from([(TTL.to_owned(), (ends_at.as_second() + 1).into())]);
        let item = Item::new(Key::new(format!("sign-on#{attempt}"), "spent"), &fields)?;
        self.commit(vec![Change::Put(item, Condition::Absent)]).await
    }
}

fn place(token: SecretHash) -> Key {
    Key::new(format!("session#{token}"), "session")
}
