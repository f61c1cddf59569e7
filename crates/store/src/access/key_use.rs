//! The day on which each key was last used. It is in the limits table, since most functions may not write keys.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::KeyId;
use serde::{Deserialize, Serialize};

use crate::backend::item::time;
use crate::backend::{Change, Condition, Item, Key, Read, Table};
use crate::{Result, Store};

const DAY_MILLISECONDS: i64 = 86_400_000;
const PAUSE_AFTER_FAILURE: SignedDuration = SignedDuration::from_mins(5);

/// For each key, when this process next has to write.
#[derive(Default)]
pub struct NextNotes(Mutex<HashMap<KeyId, Timestamp>>);

#[derive(Serialize, Deserialize)]
struct UseItem {
    /// When that day began, in UTC.
    day: i64,
}

impl Store {
    /// A process writes once a day for each key.
    pub async fn note_key_use(&self, id: &KeyId, now: Timestamp) -> Result<()> {
        let next_notes = || self.next_key_notes.0.lock().unwrap_or_else(PoisonError::into_inner);
        if next_notes().get(id).is_some_and(|&next| now < next) {
            return Ok(());
        }
        next_notes().insert(id.clone(), now + PAUSE_AFTER_FAILURE);
        let day = now.as_millisecond() / DAY_MILLISECONDS * DAY_MILLISECONDS;
        let set = Change::Set(Item::new(key(id), &UseItem { day })?, Condition::Always);
        self.backend.commit(Table::Limits, vec![set]).await?;
        next_notes().insert(id.clone(), time(day + DAY_MILLISECONDS)?);
        Ok(())
    }

    /// One for each key.
    pub async fn last_uses(&self, ids: &[&KeyId]) -> Result<Vec<Option<Timestamp>>> {
        let keys = ids.iter().copied().map(key).collect();
        let items = self.backend.get_many(Table::Limits, keys, Read::Consistent).await?;
        let items: HashMap<_, _> = items.iter().map(|item| (&item.key, item)).collect();
        let day = |item: &&Item| time(item.decode::<UseItem>()?.day);
        ids.iter().map(|id| items.get(&key(id)).map(day).transpose()).collect()
    }
}

fn key(id: &KeyId) -> Key {
    Key::new(format!("used#{id}"), "day")
}
