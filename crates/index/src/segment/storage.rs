//! Blocks as items. What they say of live rows never changes, so they can be cached for good.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use linnet_store::backend::{Change, Item, Key, Query, Read, Table};
use linnet_store::{Store, StoreError};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};

use super::block::{Block, Entry};
use crate::{IndexError, Result};

/// So many share a partition, which takes 1,000 KB of writes a second.
pub const BLOCKS_A_PARTITION: u32 = 64;

const COMPRESSION_LEVEL: i32 = 1;
/// More than an item can hold.
const MAX_BLOCK_BYTES: usize = 1024 * 1024;

thread_local! {
    /// Making one takes longer than reading a block.
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId {
    pub segment: u64,
    pub number: u32,
}

pub struct Blocks {
    store: Store,
    /// Each with about the memory that it takes.
    cache: Cache<BlockId, (Arc<Block>, u64), ByMemory>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    Keep,
    /// For bulk work, whose blocks would only push those that lists use out of the cache.
    Skip,
}

#[derive(Default)]
pub struct Leaves(VecDeque<Item>);

#[derive(Clone)]
struct ByMemory;

#[derive(Serialize, Deserialize)]
struct BlockItem<'a> {
    #[serde(with = "serde_bytes")]
    bytes: &'a [u8],
}

impl Blocks {
    pub fn new(store: Store, cache_bytes: u64) -> Self {
        Self {
            store,
            cache: Cache::with_weighter(cache_bytes as usize >> 14, cache_bytes, ByMemory),
        }
    }

    /// In the order that they are asked for.
    pub async fn get(&self, ids: &[BlockId], caching: Caching) -> Result<Vec<Arc<Block>>> {
        let mut blocks: Vec<_> =
            ids.iter().map(|id| self.cache.get(id).map(|(block, _)| block)).collect();
        let lacking = ids.iter().zip(&blocks).filter(|(_, block)| block.is_none());
        let lacking: Vec<_> = lacking.map(|(&id, _)| id).collect();
        let items = self.items(&lacking).await?;
        for (&id, slot) in ids.iter().zip(&mut blocks).filter(|(_, block)| block.is_none()) {
            let item = &items[&key(id)];
            let block = Arc::new(decode(item)?);
            let memory = 3 * item.packed.len() + block.entries.capacity() * size_of::<Entry>();
            if caching == Caching::Keep {
                self.cache.insert(id, (block.clone(), memory as u64));
            }
            *slot = Some(block);
        }
        Ok(blocks.into_iter().flatten().collect())
    }

    /// Some leaves, for a reader that will not come back to them. Each is decoded only when it is reached, since
    /// it then takes ten times the memory.
    pub async fn leaves(&self, ids: &[BlockId]) -> Result<Leaves> {
        let mut items = self.items(ids).await?;
        Ok(Leaves(ids.iter().filter_map(|&id| items.remove(&key(id))).collect()))
    }

    /// Never from the cache, nor from before its last write.
    pub async fn stored_bytes(&self, id: BlockId) -> Result<Vec<u8>> {
        let item = self.store.backend().get(Table::Index, key(id), Read::Consistent).await?;
        decompress(&item.ok_or(IndexError::Outdated)?)
    }

    pub async fn put(&self, blocks: Vec<(BlockId, Vec<u8>)>) -> Result<()> {
        let mut compressor = Compressor::new(COMPRESSION_LEVEL).map_err(StoreError::unavailable)?;
        let put = move |(id, bytes): (_, Vec<u8>)| {
            let bytes = &compressor.compress(&bytes).map_err(StoreError::unavailable)?;
            Item::new(key(id), &BlockItem { bytes }).map(Change::put)
        };
        let puts = blocks.into_iter().map(put).collect::<Result<_, _>>()?;
        self.commit_each(puts).await
    }

    /// Also one that was never finished. Partitions are filled in order and emptied from the last, so the
    /// first empty one is the end.
    pub async fn delete_segment(&self, segment: u64) -> Result<()> {
        let mut partitions = Vec::new();
        loop {
            let number = partitions.len() as u32 * BLOCKS_A_PARTITION;
            let items = items_in(&self.store, &key(BlockId { segment, number }).partition).await?;
            let keys: Vec<_> = items.into_iter().map(|item| item.key).collect();
            if keys.is_empty() {
                break;
            }
            partitions.push(keys);
        }
        for keys in partitions.into_iter().rev() {
            self.commit_each(keys.into_iter().map(Change::delete).collect()).await?;
        }
        Ok(())
    }

    async fn items(&self, ids: &[BlockId]) -> Result<HashMap<Key, Item>> {
        let mut keys: BTreeSet<_> = ids.iter().map(|&id| key(id)).collect();
        let mut items = HashMap::new();
        for read in [Read::Eventual, Read::Consistent] {
            if !keys.is_empty() {
                let found = self.store.backend().get_many(Table::Index, keys.clone(), read).await?;
                items.extend(found.into_iter().map(|item| (item.key.clone(), item)));
                keys.retain(|key| !items.contains_key(key));
            }
        }
        if keys.is_empty() { Ok(items) } else { Err(IndexError::Outdated) }
    }

    async fn commit_each(&self, changes: Vec<Change>) -> Result<()> {
        Ok(self.store.backend().commit_each(Table::Index, changes).await.map(drop)?)
    }
}

impl Iterator for Leaves {
    type Item = Result<Vec<Entry>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.pop_front().map(|item| Ok(decode(&item)?.entries))
    }
}

impl Weighter<BlockId, (Arc<Block>, u64)> for ByMemory {
    fn weight(&self, _: &BlockId, &(_, bytes): &(Arc<Block>, u64)) -> u64 {
        bytes
    }
}

/// All of one partition of the index's table.
pub async fn items_in(store: &Store, partition: &str) -> Result<Vec<Item>> {
    let mut items = Vec::<Item>::new();
    loop {
        let after = items.last().map(|item| item.key.sort.as_str());
        let query = Query { after, ..Query::new(partition, usize::MAX) };
        let page = store.backend().query(Table::Index, query).await?;
        items.extend(page.items);
        if page.next.is_none() {
            return Ok(items);
        }
    }
}

fn key(BlockId { segment, number }: BlockId) -> Key {
    let partition = format!("segment#{segment:016x}#{}", number / BLOCKS_A_PARTITION);
    Key::new(partition, (number % BLOCKS_A_PARTITION).to_string())
}

fn decode(item: &Item) -> Result<Block> {
    Block::decode(&decompress(item)?)
}

fn decompress(item: &Item) -> Result<Vec<u8>> {
    let BlockItem { bytes } = item.unpack()?;
    let bytes = DECOMPRESSOR.with_borrow_mut(|each| each.decompress(bytes, MAX_BLOCK_BYTES));
    Ok(bytes.map_err(StoreError::malformed)?)
}
