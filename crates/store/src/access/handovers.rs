//! Keys that wait behind a one-time link.

use linnet_domain::{AuditEntry, Handover, KeyId, Secret, SecretHash};
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key, Predicate, Read};
use crate::{Result, Store, Write};

#[derive(Serialize, Deserialize)]
struct HandoverItem {
    key: String,
    salt: String,
    ends_at: i64,
    ttl: i64,
}

pub(super) fn put(handover: &Handover) -> Result<Change> {
    let fields = HandoverItem {
        key: handover.key.to_string(),
        salt: handover.salt.reveal().to_owned(),
        ends_at: handover.ends_at.as_millisecond(),
        ttl: handover.ends_at.as_second(),
    };
    Ok(Change::put(Item::new(place(handover.ticket), &fields)?))
}

impl Store {
    /// It may have ended: an expired item stays readable for days.
    pub async fn handover(&self, ticket: SecretHash) -> Result<Option<Handover>> {
        let read = |HandoverItem { key, salt, ends_at, .. }| {
            let key = KeyId::from_stored(key);
            let salt = Secret::offered(&salt);
            Ok(Handover { ticket, key, salt, ends_at: time(ends_at)? })
        };
        self.get(place(ticket), Read::Consistent).await?.map(read).transpose()
    }

    /// It succeeds only once.
    pub async fn finish_handover(&self, handover: &Handover, entry: &AuditEntry) -> Result<Write> {
        let is_there = Condition::All(vec![Predicate::Equals("key", handover.key.as_str().into())]);
        self.commit_audited(vec![Change::Delete(place(handover.ticket), is_there)], entry).await
    }
}

fn place(ticket: SecretHash) -> Key {
    Key::new(format!("handover#{ticket}"), "handover")
}
