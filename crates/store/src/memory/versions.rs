//! Lets a cache in the same process see at once that what it holds has changed.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, Ordering};

use foldhash::fast::RandomState;

use crate::backend::Change;
use crate::{Result, Store, Urgency, Write};

/// Keys share these counters by their hash, so memory is fixed. A change also makes one in this many
/// other keys be read again.
const COUNTERS: usize = 16 * 1024;

pub(crate) struct Versions {
    hasher: RandomState,
    by_name: Box<[AtomicU32]>,
    /// The denylist can change the answer for any name.
    denylist: AtomicU32,
}

impl Store {
    /// A number that changes whenever this process changes what visitors get for a link or a host.
    pub fn version_of(&self, name: &impl Hash) -> u32 {
        let Versions { denylist, .. } = &*self.versions;
        let own = self.versions.counter(name).load(Ordering::Acquire);
        own.wrapping_add(denylist.load(Ordering::Acquire))
    }

    pub(crate) async fn commit_to(
        &self,
        name: &(impl Hash + Sync),
        changes: Vec<Change>,
    ) -> Result<Write> {
        self.commit_to_as(name, Urgency::Usual, changes).await
    }

    pub(crate) async fn commit_to_as(
        &self,
        name: &(impl Hash + Sync),
        urgency: Urgency,
        changes: Vec<Change>,
    ) -> Result<Write> {
        let _change = CountOnDrop(self.versions.counter(name));
        self.commit_as(urgency, changes).await
    }

    pub(crate) async fn commit_to_denylist(&self, changes: Vec<Change>) -> Result<()> {
        let _change = CountOnDrop(&self.versions.denylist);
        self.commit_as(Urgency::Urgent, changes).await.map(drop)
    }
}

impl Versions {
    fn counter(&self, name: &impl Hash) -> &AtomicU32 {
        &self.by_name[self.hasher.hash_one(name) as usize % COUNTERS]
    }
}

impl Default for Versions {
    fn default() -> Self {
        let by_name = (0..COUNTERS).map(|_| AtomicU32::default()).collect();
        Self { hasher: RandomState::default(), by_name, denylist: AtomicU32::default() }
    }
}

/// Counts a write however it ends: one that failed or was cancelled may still have landed.
struct CountOnDrop<'a>(&'a AtomicU32);

impl Drop for CountOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(1, Ordering::Release);
    }
}
