//! Finds damage, and remembers where reads have met it.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use linnet_store::backend::{Item, Key};
use rusqlite::Connection;

const MAX_KEYS: usize = 100;

/// The keys of one table's items that were found damaged.
#[derive(Default)]
pub struct Sightings(Mutex<BTreeSet<Key>>);

impl Sightings {
    pub fn note<'a>(&self, items: impl IntoIterator<Item = &'a Item>) {
        items
            .into_iter()
            .filter(|item| item.is_damaged())
            .for_each(|item| self.note_key(&item.key));
    }

    pub fn note_key(&self, key: &Key) {
        let mut keys = self.keys();
        if keys.len() < MAX_KEYS {
            keys.insert(key.clone());
        }
    }

    pub fn keys(&self) -> MutexGuard<'_, BTreeSet<Key>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The first fault that SQLite finds in the file's pages and indexes.
pub fn fault_in_structure(db: &Connection) -> Option<String> {
    let verdict = db.query_row("PRAGMA main.integrity_check(1)", [], |row| row.get::<_, String>(0));
    let verdict = verdict.unwrap_or_else(|error| error.to_string());
    (verdict != "ok").then(|| verdict.replace('\n', " "))
}
