//! Finds rows that claim what an earlier row has. The first wins, though batches may finish in any order.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::hash::{BuildHasher, Hash, RandomState};

pub struct Repeat {
    /// The earlier row's number.
    pub first: u64,
    /// The field that the two rows share.
    pub field: &'static str,
    pub agrees: bool,
    pub has_other_host: bool,
}

/// It remembers hashes, not rows, so a long file costs about 40 bytes a link.
#[derive(Default)]
pub struct Repeats {
    hasher: RandomState,
    /// From a name to the first row that had it, what it stood for there, and that row's host.
    claims: BTreeMap<u64, [u32; 3]>,
    counts: BTreeMap<u64, u32>,
}

impl Repeats {
    pub fn claim(
        &mut self,
        row: u64,
        field: &'static str,
        name: impl Hash,
        meaning: impl Hash,
        host: impl Hash,
    ) -> Option<Repeat> {
        let meaning = self.hasher.hash_one(meaning) as u32;
        let host = self.hasher.hash_one(host) as u32;
        match self.claims.entry(self.hasher.hash_one((field, name))) {
            Entry::Vacant(free) => {
                free.insert([row as u32, meaning, host]);
                None
            }
            Entry::Occupied(taken) => {
                let &[first, first_meaning, first_host] = taken.get();
                Some(Repeat {
                    first: first.into(),
                    field,
                    agrees: first_meaning == meaning,
                    has_other_host: first_host != host,
                })
            }
        }
    }

    /// How often `name` has come, this time included.
    pub fn count(&mut self, name: &str) -> u32 {
        let count = self.counts.entry(self.hasher.hash_one(name)).or_default();
        *count += 1;
        *count
    }
}
