//! What was read from the store lately, in bounded memory.

mod links;
mod packed_link;

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{BaseUrl, Clock};
use linnet_runtime::{Metric, Metrics, logs};
use linnet_store::{Result, Store};
use quick_cache::Weighter;

pub use links::Links;

/// About what an entry takes besides the text in it.
const ENTRY_BYTES: u64 = 600;

pub struct Cache<E> {
    entries: E,
    lifetime: Lifetime,
    context: CacheContext,
    hits: AtomicU64,
    misses: AtomicU64,
}

#[derive(Clone, Copy)]
pub struct Lifetime {
    pub fresh: SignedDuration,
    /// The same for a link that never expires, unless this process changes it.
    pub lasting: SignedDuration,
    /// How much longer an entry is used while the store cannot be read.
    pub grace: SignedDuration,
}

/// What every cache needs.
#[derive(Clone)]
pub struct CacheContext {
    pub store: Store,
    pub is_replica: bool,
    pub base_url: BaseUrl,
    pub clock: Clock,
    pub metrics: Metrics,
}

/// Where a cache keeps its entries. It may drop any of them at any time.
pub trait Entries {
    type Key: Hash;
    type Value;

    fn get(&self, key: &Self::Key) -> Option<Entry<Self::Value>>;

    /// See [`Lifetime::lasting`].
    fn is_lasting(_: &Self::Value) -> bool {
        false
    }

    /// An earlier entry goes, even if this one is not kept.
    fn replace(&self, key: &Self::Key, entry: &Entry<Self::Value>);
}

#[derive(Clone)]
pub struct Entry<V> {
    value: V,
    /// Both are taken before the read, so a slow read cannot pass for a fresh one.
    read_at: Timestamp,
    version: u32,
}

/// Keeps values as they are.
pub struct Whole<K, V>(quick_cache::sync::Cache<K, (Entry<V>, usize), BySize>);

pub trait Cached: Clone {
    /// The size of the text that the value holds; `None` if the value must not be kept.
    fn text_bytes(&self) -> Option<usize>;
}

#[derive(Clone)]
struct BySize;

impl<K: Hash, V, E: Entries<Key = K, Value = V>> Cache<E> {
    pub fn new(entries: E, lifetime: Lifetime, context: CacheContext) -> Self {
        Self { entries, lifetime, context, hits: AtomicU64::new(0), misses: AtomicU64::new(0) }
    }

    pub async fn get_or_read<Read>(&self, key: &K, read: impl FnOnce() -> Read) -> Result<V>
    where
        Read: Future<Output = Result<V>>,
    {
        if let Some(value) = self.usable(key, SignedDuration::ZERO) {
            self.hits.fetch_add(1, Ordering::Relaxed);
            return Ok(value);
        }
        self.misses.fetch_add(1, Ordering::Relaxed);
        // Boxed, so that a hit does not carry the SDK's large future.
        self.refresh(key, Box::pin(read())).await.or_else(|error| {
            let last_known = self.usable(key, self.lifetime.grace);
            let Some(last_known) = last_known else { return Err(error) };
            tracing::error!(error = logs::with_causes(&error), "answered from memory");
            self.context.metrics.count(Metric::StaleAnswers, 1);
            Ok(last_known)
        })
    }

    pub async fn refresh(&self, key: &K, read: impl Future<Output = Result<V>>) -> Result<V> {
        let read_at = self.context.clock.now();
        let version = self.context.store.version_of(key);
        let entry = Entry { value: read.await?, read_at, version };
        self.entries.replace(key, &entry);
        Ok(entry.value)
    }

    pub fn hits_and_misses(&self) -> [u64; 2] {
        [&self.hits, &self.misses].map(|count| count.load(Ordering::Relaxed))
    }

    fn usable(&self, key: &K, grace: SignedDuration) -> Option<V> {
        let CacheContext { store, clock, .. } = &self.context;
        let entry = self.entries.get(key)?;
        let Lifetime { fresh, lasting, .. } = self.lifetime;
        let limit = grace + if E::is_lasting(&entry.value) { lasting } else { fresh };
        let is_young =
            (SignedDuration::ZERO..limit).contains(&clock.now().duration_since(entry.read_at));
        (is_young && entry.version == store.version_of(key)).then_some(entry.value)
    }
}

impl<K: Clone + Eq + Hash, V: Cached> Whole<K, V> {
    pub fn new(capacity_bytes: u64) -> Self {
        Self(quick_cache::sync::Cache::with_weighter(64, capacity_bytes, BySize))
    }
}

impl<K: Clone + Eq + Hash, V: Cached> Entries for Whole<K, V> {
    type Key = K;
    type Value = V;

    fn get(&self, key: &K) -> Option<Entry<V>> {
        self.0.get(key).map(|(entry, _)| entry)
    }

    fn replace(&self, key: &K, entry: &Entry<V>) {
        match entry.value.text_bytes() {
            Some(text_bytes) => self.0.insert(key.clone(), (entry.clone(), text_bytes)),
            None => drop(self.0.remove(key)),
        }
    }
}

impl<K, V> Weighter<K, (Entry<V>, usize)> for BySize {
    fn weight(&self, _: &K, (_, text_bytes): &(Entry<V>, usize)) -> u64 {
        ENTRY_BYTES + *text_bytes as u64
    }
}
