use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::{SignedDuration, Timestamp};
use linnet_domain::{BaseUrl, Clock};
use linnet_runtime::{Metric, Metrics, logs};
use linnet_store::{Result, Store};
use quick_cache::Weighter;

/// About what an entry takes besides the text in it.
const ENTRY_BYTES: u64 = 600;

/// What was read from the store lately, in bounded memory.
pub struct Cache<K, V> {
    entries: quick_cache::sync::Cache<K, Entry<V>, BySize>,
    lifetime: Lifetime,
    context: CacheContext,
    hits: AtomicU64,
    misses: AtomicU64,
}

#[derive(Clone, Copy)]
pub struct Lifetime {
    pub fresh: SignedDuration,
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

pub trait Cached: Clone {
    /// The size of the text that the value holds; `None` if the value must not be kept.
    fn text_bytes(&self) -> Option<usize>;
}

#[derive(Clone)]
struct Entry<V> {
    value: V,
    text_bytes: usize,
    /// Both are taken before the read, so a slow read cannot pass for a fresh one.
    read_at: Timestamp,
    version: u32,
}

#[derive(Clone)]
struct BySize;

impl<K: Clone + Eq + Hash, V: Cached> Cache<K, V> {
    pub fn new(capacity_bytes: u64, lifetime: Lifetime, context: CacheContext) -> Self {
        Self {
            entries: quick_cache::sync::Cache::with_weighter(64, capacity_bytes, BySize),
            lifetime,
            context,
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        }
    }

    pub async fn get_or_read<Read>(&self, key: &K, read: impl FnOnce() -> Read) -> Result<V>
    where
        Read: Future<Output = Result<V>>,
    {
        if let Some(value) = self.younger_than(self.lifetime.fresh, key) {
            self.hits.fetch_add(1, Ordering::Relaxed);
            return Ok(value);
        }
        self.misses.fetch_add(1, Ordering::Relaxed);
        // Boxed, so that a hit does not carry the SDK's large future.
        self.refresh(key, Box::pin(read())).await.or_else(|error| {
            let last_known = self.younger_than(self.lifetime.fresh + self.lifetime.grace, key);
            let Some(last_known) = last_known else { return Err(error) };
            tracing::error!(error = logs::with_causes(&error), "answered from memory");
            self.context.metrics.count(Metric::StaleAnswers, 1);
            Ok(last_known)
        })
    }

    pub async fn refresh(&self, key: &K, read: impl Future<Output = Result<V>>) -> Result<V> {
        let read_at = self.context.clock.now();
        let version = self.context.store.version_of(key);
        let value = read.await?;
        match value.text_bytes() {
            Some(text_bytes) => self
                .entries
                .insert(key.clone(), Entry { value: value.clone(), text_bytes, read_at, version }),
            None => drop(self.entries.remove(key)),
        }
        Ok(value)
    }

    pub fn hits_and_misses(&self) -> [u64; 2] {
        [&self.hits, &self.misses].map(|count| count.load(Ordering::Relaxed))
    }

    fn younger_than(&self, limit: SignedDuration, key: &K) -> Option<V> {
        let CacheContext { store, clock, .. } = &self.context;
        let entry = self.entries.get(key)?;
        let is_young =
            (SignedDuration::ZERO..limit).contains(&clock.now().duration_since(entry.read_at));
        (is_young && entry.version == store.version_of(key)).then_some(entry.value)
    }
}

impl<K, V> Weighter<K, Entry<V>> for BySize {
    fn weight(&self, _: &K, entry: &Entry<V>) -> u64 {
        ENTRY_BYTES + entry.text_bytes as u64
    }
}
