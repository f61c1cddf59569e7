//! What all items share: a key and a format version.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::AttributeValue;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::StoreError;

pub const PARTITION_KEY: &str = "pk";
pub const SORT_KEY: &str = "sk";
pub const TTL: &str = "ttl";
pub const FORMAT: &str = "v";

/// Raised only when an older Linnet would misread an item. A new optional attribute is no reason.
pub const CURRENT_FORMAT: u32 = 1;

pub type Item = HashMap<String, AttributeValue>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub partition: String,
    pub sort: String,
}

impl Key {
    pub fn new(partition: impl Into<String>, sort: impl Into<String>) -> Self {
        Self { partition: partition.into(), sort: sort.into() }
    }

    pub fn of(item: &Item) -> Option<Self> {
        Some(Self::new(text(item, PARTITION_KEY)?, text(item, SORT_KEY)?))
    }

    pub fn into_item(self) -> Item {
        Item::from([
            (PARTITION_KEY.to_owned(), AttributeValue::S(self.partition)),
            (SORT_KEY.to_owned(), AttributeValue::S(self.sort)),
        ])
    }
}

pub fn encode(key: Key, fields: impl Serialize) -> Result<Item, StoreError> {
    let mut item: Item = serde_dynamo::to_item(fields)?;
    item.extend(key.into_item());
    item.insert(FORMAT.to_owned(), AttributeValue::N(CURRENT_FORMAT.to_string()));
    Ok(item)
}

pub fn decode<T: DeserializeOwned>(mut item: Item) -> Result<T, StoreError> {
    let format = item.remove(FORMAT).ok_or_else(|| StoreError::malformed("no format version"))?;
    match serde_dynamo::from_attribute_value(format)? {
        ..=CURRENT_FORMAT => Ok(serde_dynamo::from_item(item)?),
        newer => Err(StoreError::NewerFormat(newer)),
    }
}

pub fn text<'a>(item: &'a Item, attribute: &str) -> Option<&'a str> {
    item.get(attribute)?.as_s().ok().map(String::as_str)
}

/// Part of the item format: it must give the same bucket in every release.
pub fn bucket_of(text: &str, buckets: usize) -> usize {
    text.bytes().map(usize::from).sum::<usize>() % buckets
}

pub fn time(milliseconds: i64) -> Result<Timestamp, StoreError> {
    Timestamp::from_millisecond(milliseconds).map_err(StoreError::malformed)
}
