//! The cache's links. Most only redirect, and those are packed into about 100 bytes each.
//!
//! They are appended to *generations*, and the oldest generation is dropped as a whole. A busy link is then
//! read once more, which costs less than tracking which links are in use.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Link, LinkKey};

use super::packed_link::{self, Packed, name_at, name_of};
use super::{Entries, Entry, Lifetime, Whole};

const GENERATIONS: usize = 8;
/// As many as a table of 32,768 places takes.
const GENERATION_LINKS: usize = 28_672;
const GENERATION_BYTES: usize = 2_600_000;
const OTHERS_BYTES: u64 = 8 * 1024 * 1024;

pub struct Links {
    /// Newest first.
    generations: RwLock<VecDeque<Generation>>,
    others: Whole<LinkKey, Option<Arc<Link>>>,
    hasher: RandomState,
    longest_use: SignedDuration,
}

struct Generation {
    bytes: Vec<u8>,
    /// Where each link's own part begins.
    links: HashTable<u32>,
    /// Where each shared part begins. Only the newest generation needs it.
    shared: HashMap<Vec<u8>, u32>,
    begun_at: Timestamp,
    last_read_at: Timestamp,
}

impl Links {
    pub fn new(lifetime: Lifetime) -> Self {
        Self {
            generations: RwLock::default(),
            others: Whole::new(OTHERS_BYTES),
            hasher: RandomState::default(),
            longest_use: lifetime.lasting + lifetime.grace,
        }
    }
}

impl Entries for Links {
    type Key = LinkKey;
    type Value = Option<Arc<Link>>;

    fn get(&self, key: &LinkKey) -> Option<Entry<Self::Value>> {
        let name = name_of(key);
        let hash = self.hasher.hash_one(name);
        let generations = self.generations.read().unwrap_or_else(PoisonError::into_inner);
        let packed =
            generations.iter().find_map(|Generation { bytes, links, begun_at, .. }| {
                let &start = links.find(hash, |&start| name_at(bytes, start) == name)?;
                packed_link::unpack(bytes, start, key, *begun_at)
            });
        packed.or_else(|| self.others.get(key))
    }

    fn is_lasting(link: &Self::Value) -> bool {
        link.as_ref().is_some_and(|link| link.access.expires_at.is_none())
    }

    fn replace(&self, key: &LinkKey, entry: &Entry<Self::Value>) {
        let name = name_of(key);
        let hash = self.hasher.hash_one(name);
        let packed = entry.value.as_deref().filter(|link| link.key == *key).and_then(Packed::of);
        let mut generations = self.generations.write().unwrap_or_else(PoisonError::into_inner);
        // An entry in a newer generation hides the others.
        let outdated = if packed.is_some() { 1 } else { GENERATIONS };
        for Generation { bytes, links, .. } in generations.iter_mut().take(outdated) {
            let found = links.find_entry(hash, |&start| name_at(bytes, start) == name);
            drop(found.map(|found| found.remove()));
        }
        let Some(packed) = packed else { return self.others.replace(key, entry) };
        self.others.replace(key, &Entry { value: None, ..*entry });

        let is_of_use =
            |each: &Generation| entry.read_at.duration_since(each.last_read_at) < self.longest_use;
        while generations.pop_back_if(|oldest| !is_of_use(oldest)).is_some() {}
        if !generations.front().is_some_and(|newest| newest.has_room_for(&packed)) {
            generations.truncate(GENERATIONS - 1);
            generations.front_mut().map(|full| std::mem::take(&mut full.shared));
            generations.push_front(Generation::new(entry.read_at));
        }
        generations[0].add(packed, entry, &self.hasher);
    }
}

impl Generation {
    /// Room that is not used takes no memory.
    fn new(now: Timestamp) -> Self {
        Self {
            bytes: Vec::with_capacity(GENERATION_BYTES),
            links: HashTable::with_capacity(GENERATION_LINKS),
            shared: HashMap::default(),
            begun_at: now,
            last_read_at: now,
        }
    }

    fn has_room_for(&self, packed: &Packed<'_>) -> bool {
        self.links.len() < self.links.capacity().min(GENERATION_LINKS)
            && self.bytes.len() + packed.most_bytes() <= GENERATION_BYTES
    }

    fn add<V>(&mut self, mut packed: Packed<'_>, entry: &Entry<V>, hasher: &RandomState) {
        let Self { bytes, links, shared, begun_at, last_read_at } = self;
        let shared = *shared.entry(std::mem::take(&mut packed.shared)).or_insert_with_key(|part| {
            bytes.extend(part);
            (bytes.len() - part.len()) as u32
        });
        let start = bytes.len() as u32;
        if packed.append_to(bytes, shared, entry, *begun_at).is_some() {
            let hash = |&start: &u32| hasher.hash_one(name_at(bytes, start));
            links.insert_unique(hash(&start), start, hash);
        }
        *last_read_at = entry.read_at.max(*last_read_at);
    }
}

#[cfg(test)]
mod tests {
    use linnet_domain::{Actor, Code, Host, Tag, Target};
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const LIFETIME: Lifetime = Lifetime {
        fresh: SignedDuration::ZERO,
        lasting: SignedDuration::from_secs(45),
        grace: SignedDuration::ZERO,
    };

    fn key(number: u32) -> LinkKey {
        let host = number.is_multiple_of(2).then(|| Host::from_stored("go.example"));
        LinkKey { domain: host.into(), code: Code::from_stored((number / 2).to_string()) }
    }

    fn entry(key: LinkKey, second: i64, rng: &mut StdRng) -> Entry<Option<Arc<Link>>> {
        let mut time = || Timestamp::from_millisecond(rng.random_range(0..1 << 42)).unwrap();
        let [stored_at, created_at, expires_at] = [time(), time(), time()];
        let target = ["tel:+1", "https://a.example/", "https://b.example/地図?to=/b"];
        let target = Target::from_stored(target[rng.random_range(0..3)]);
        let mut link = Link { revision: 0, ..Link::new(key, target, stored_at, rng) };
        link.origin.created_at = created_at;
        link.origin.created_by = rng.random_bool(0.5).then(Actor::root);
        link.origin
            .old_hosts
            .extend(rng.random_bool(0.5).then(|| Host::from_stored("old.example")));
        link.access.expires_at = rng.random_bool(0.5).then_some(expires_at);
        link.labels.tags.extend(rng.random_bool(0.5).then(|| Tag::from_stored("print")));
        [link.is_alias, link.editable, link.permanent, link.routing.forward_path] = rng.random();
        link.state.disabled = rng.random_bool(0.01);
        let value = rng.random_bool(0.99).then(|| Arc::new(link));
        Entry { value, read_at: Timestamp::from_second(second).unwrap(), version: rng.random() }
    }

    #[test]
    fn a_key_gives_what_it_was_last_given_until_that_is_too_old_to_use() {
        let mut rng = StdRng::seed_from_u64(1);
        let cache = Links::new(LIFETIME);
        let mut latest = HashMap::default();
        for _ in 0..5 * GENERATION_LINKS / 2 {
            let key = key(rng.random_range(0..60_000));
            let entry = entry(key.clone(), rng.random_range(0..40), &mut rng);
            cache.replace(&key, &entry);
            latest.insert(key, entry);
        }
        let parts = |Entry { value, read_at, version }: Entry<Option<Arc<Link>>>| {
            Some((value?, read_at, version))
        };
        for (key, entry) in latest {
            assert_eq!(cache.get(&key).and_then(parts), parts(entry));
        }
        assert!(cache.generations.read().unwrap().len() > 1);

        cache.replace(&key(0), &entry(key(0), 90, &mut rng));
        assert_eq!(cache.generations.read().unwrap().len(), 1);
    }
}
