use std::collections::BTreeSet;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::query::builders::QueryFluentBuilder;
use aws_sdk_dynamodb::types::{AttributeValue, KeysAndAttributes};
use linnet_domain::{Cursor, Page};

use super::attributes::{self, AttributeMap, SORT_KEY};
use super::{LISTING_INDEX, pause, pauses};
use crate::Result;
use crate::backend::{Item, Key, LISTING_POSITION, Query, Read, SortKeys};

const MAX_BATCH_KEYS: usize = 100;

pub async fn get(client: &Client, table: &str, key: Key, read: Read) -> Result<Option<Item>> {
    let request = client.get_item().table_name(table).set_key(Some(attributes::of_key(key)));
    let reply = request.consistent_read(read == Read::Consistent).send().await?;
    reply.item.map(attributes::to_item).transpose()
}

pub async fn get_many(
    client: &Client,
    table: &str,
    keys: BTreeSet<Key>,
    read: Read,
) -> Result<Vec<Item>> {
    let mut keys: Vec<_> = keys.into_iter().map(attributes::of_key).collect();
    let mut items = Vec::new();
    let mut pauses = pauses();
    while !keys.is_empty() {
        let batch = KeysAndAttributes::builder()
            .set_keys(Some(keys.split_off(keys.len().saturating_sub(MAX_BATCH_KEYS))))
            .consistent_read(read == Read::Consistent);
        let reply = client.batch_get_item().request_items(table, batch.build()?).send().await?;
        items.extend(to_items(reply.responses.and_then(|mut tables| tables.remove(table)))?);
        // A key that was not processed must not pass for an item that does not exist.
        if let Some(unprocessed) = reply.unprocessed_keys.and_then(|mut all| all.remove(table)) {
            keys.extend(unprocessed.keys);
            pause(&mut pauses).await?;
        }
    }
    Ok(items)
}

pub async fn query(client: &Client, table: &str, query: Query<'_>) -> Result<Page<Item>> {
    let Query { partition, sort_keys, after, limit, backwards, read } = query;
    let request = (client.query().table_name(table).consistent_read(read == Read::Consistent))
        .expression_attribute_values(":partition", text(partition))
        .set_exclusive_start_key(after.map(|sort| attributes::of_key(Key::new(partition, sort))))
        .scan_index_forward(!backwards);
    let request = match sort_keys {
        SortKeys::All => request.key_condition_expression("pk = :partition"),
        SortKeys::Prefix(prefix) => request
            .key_condition_expression("pk = :partition AND begins_with(sk, :prefix)")
            .expression_attribute_values(":prefix", text(prefix)),
        SortKeys::Between(first, last) => request
            .key_condition_expression("pk = :partition AND sk BETWEEN :first AND :last")
            .expression_attribute_values(":first", text(first))
            .expression_attribute_values(":last", text(last)),
    };
    page(request, limit, SORT_KEY).await
}

pub async fn query_listing(
    client: &Client,
    table: &str,
    partition: &str,
    before: &str,
    limit: usize,
) -> Result<Page<Item>> {
    let request = (client.query().table_name(table).index_name(LISTING_INDEX))
        .key_condition_expression("list_pk = :partition AND list_sk < :before")
        .expression_attribute_values(":partition", text(partition))
        .expression_attribute_values(":before", text(before))
        .scan_index_forward(false);
    page(request, limit, LISTING_POSITION).await
}

pub async fn scan(
    client: &Client,
    table: &str,
    after: Option<Key>,
) -> Result<(Vec<Item>, Option<Key>)> {
    let request = client.scan().table_name(table).consistent_read(true).limit(1_000);
    let reply = request.set_exclusive_start_key(after.map(attributes::of_key)).send().await?;
    let next = reply.last_evaluated_key.map(|mut last| attributes::take_key(&mut last));
    Ok((to_items(reply.items)?, next.transpose()?))
}

async fn page(request: QueryFluentBuilder, limit: usize, sorted_by: &str) -> Result<Page<Item>> {
    let reply = request.limit(limit.try_into().unwrap_or(i32::MAX)).send().await?;
    let next = reply.last_evaluated_key.map(|mut last| attributes::take_text(&mut last, sorted_by));
    Ok(Page { items: to_items(reply.items)?, next: next.transpose()?.map(Cursor) })
}

fn to_items(maps: Option<Vec<AttributeMap>>) -> Result<Vec<Item>> {
    maps.into_iter().flatten().map(attributes::to_item).collect()
}

fn text(text: &str) -> AttributeValue {
    AttributeValue::S(text.to_owned())
}
