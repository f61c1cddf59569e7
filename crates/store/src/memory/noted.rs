use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

/// Facts that this process has stored, and that never stop being true. Writing one again for each
/// link would make a hot key.
#[derive(Clone)]
pub struct Noted<T>(Arc<Mutex<BTreeSet<T>>>);

impl<T: Ord> Noted<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn contains(&self, fact: &T) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).contains(fact)
    }

    pub fn insert(&self, fact: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(fact);
    }
}
