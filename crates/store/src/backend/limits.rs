//! DynamoDB's limits. Every backend keeps to them, so that nothing works on one machine and fails on AWS.

use super::{Change, Item, Key, Value};
use crate::{Result, StoreError};

pub const MAX_CHANGES: usize = 100;
pub const MAX_PAGE_BYTES: usize = 1024 * 1024;

const MAX_ITEM_BYTES: usize = 400 * 1024;
const MAX_COMMIT_BYTES: usize = 4 * 1024 * 1024;
const MAX_PARTITION_KEY_BYTES: usize = 2048;
const MAX_SORT_KEY_BYTES: usize = 1024;
/// The most that DynamoDB counts for one packed byte: an empty list inside a list.
const MAX_GROWTH: usize = 4;

/// Refuses a commit that DynamoDB would refuse.
pub fn check_limits(changes: &[Change]) -> Result<()> {
    let require = |is_met: bool, limit| is_met.then_some(()).ok_or(StoreError::BeyondLimit(limit));
    require((1..=MAX_CHANGES).contains(&changes.len()), "1 to 100 changes in a commit")?;
    for (index, change) in changes.iter().enumerate() {
        let key @ Key { partition, sort } = change.key();
        require(
            (1..=MAX_PARTITION_KEY_BYTES).contains(&partition.len())
                && (1..=MAX_SORT_KEY_BYTES).contains(&sort.len()),
            "1 to 2,048 bytes in a partition key, and 1 to 1,024 in a sort key",
        )?;
        require(changes[..index].iter().all(|each| each.key() != key), "one change to an item")?;
    }

    let items = changes.iter().filter_map(|change| match change {
        Change::Put(item, _) | Change::Set(item, _) | Change::Add(item, ..) => Some(item),
        Change::Delete(..) | Change::Check(..) => None,
    });
    // Measuring takes unpacking, so it is left for the few commits that could be too large.
    let at_most = |item: &Item| key_bytes(item) + MAX_GROWTH * item.packed.len();
    if items.clone().map(at_most).sum::<usize>() <= MAX_ITEM_BYTES {
        return Ok(());
    }
    let sizes = items.map(item_bytes).collect::<Result<Vec<_>, _>>()?;
    require(sizes.iter().all(|&bytes| bytes <= MAX_ITEM_BYTES), "400 KB in an item")?;
    require(sizes.iter().sum::<usize>() <= MAX_COMMIT_BYTES, "4 MB in a commit")
}

fn item_bytes(item: &Item) -> Result<usize> {
    let attributes: super::Attributes = item.unpack()?;
    let sizes = attributes.iter().map(|(name, value)| name.len() + value_bytes(value));
    Ok(key_bytes(item) + sizes.sum::<usize>())
}

/// With the attributes' names, and the format.
fn key_bytes(Item { key, .. }: &Item) -> usize {
    "pk".len() + key.partition.len() + "sk".len() + key.sort.len() + "v".len() + 2
}

fn value_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.as_bytes().len(),
        Value::Binary(bytes) => bytes.len(),
        Value::Integer(number) => 1 + number.to_string().len().div_ceil(2),
        Value::Array(values) => 3 + values.iter().map(|each| 1 + value_bytes(each)).sum::<usize>(),
        Value::Map(entries) => {
            let sizes =
                entries.iter().map(|(name, each)| 1 + value_bytes(name) + value_bytes(each));
            3 + sizes.sum::<usize>()
        }
        _ => 1,
    }
}
