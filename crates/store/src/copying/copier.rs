//! Moves every item from one backend to another, whatever its kind or format.

use std::collections::HashMap;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::backend::{Change, Item, Key, Read, Table, When};
use crate::{Backend, StoreError};

/// Nothing else may write to either backend meanwhile.
pub struct Copier<'a> {
    pub from: &'a dyn Backend,
    pub to: &'a dyn Backend,
}

/// Where a copy goes on. Steps can be repeated, so any progress that was saved will do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyProgress {
    table: Table,
    after: Option<Key>,
    pub items: u64,
}

#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("the copy lacks or has changed the item {1} of the {0} table")]
    Differs(Table, Key),
    #[error("the copy of the {0} table has items that the original lacks")]
    Surplus(Table),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CopyProgress {
    pub const START: Self = Self { table: Table::VARIANTS[0], after: None, items: 0 };
}

impl Copier<'_> {
    /// Copies the next items. `None` once all are copied.
    pub async fn step(&self, progress: CopyProgress) -> Result<Option<CopyProgress>, StoreError> {
        let CopyProgress { table, after, items: copied } = progress;
        let (page, after) = self.from.scan(table, after).await?;
        let items = copied + page.len() as u64;
        put_all(self.to, table, page, || When::Always).await?;
        let next_table = Table::VARIANTS.get(table as usize + 1).copied();
        let table = if after.is_some() { Some(table) } else { next_table };
        Ok(table.map(|table| CopyProgress { table, after, items }))
    }

    /// Reads both again, and returns how many items they hold if those are the same.
    pub async fn check(&self) -> Result<u64, CopyError> {
        let mut total = 0;
        for &table in Table::VARIANTS {
            let items = self.check_originals(table).await?;
            if self.count_copies(table).await? != items {
                return Err(CopyError::Surplus(table));
            }
            total += items;
        }
        Ok(total)
    }

    async fn check_originals(&self, table: Table) -> Result<u64, CopyError> {
        let (mut items, mut after) = (0, None);
        loop {
            let (originals, next) = self.from.scan(table, after).await?;
            let keys = originals.iter().map(|item| item.key.clone()).collect();
            let copies = self.to.get_many(table, keys, Read::Consistent).await?;
            let copies: HashMap<_, _> = copies.iter().map(|copy| (&copy.key, copy)).collect();
            if let Some(item) = originals.iter().find(|item| copies.get(&item.key) != Some(item)) {
                return Err(CopyError::Differs(table, item.key.clone()));
            }
            (items, after) = (items + originals.len() as u64, next);
            if after.is_none() {
                return Ok(items);
            }
        }
    }

    async fn count_copies(&self, table: Table) -> Result<u64, StoreError> {
        let (mut items, mut after) = (0, None);
        loop {
            let (copies, next) = self.to.scan(table, after).await?;
            (items, after) = (items + copies.len() as u64, next);
            if after.is_none() {
                return Ok(items);
            }
        }
    }
}

/// Returns the keys at which the condition failed because a different item was there.
pub(crate) async fn put_all(
    to: &dyn Backend,
    table: Table,
    items: Vec<Item>,
    when: fn() -> When,
) -> Result<Vec<Key>, StoreError> {
    let puts = stream::iter(items).map(|item| async move {
        let failed = to.commit(table, vec![Change::Put(item.clone(), when())]).await?;
        Ok(failed.filter(|failed| failed.found.as_ref() != Some(&item)).map(|_| item.key))
    });
    puts.buffer_unordered(to.writes_at_once())
        .try_filter_map(async |key| Ok(key))
        .try_collect()
        .await
}
