//! The backend on AWS.

mod attributes;
mod expression;
mod read;
mod stream;
mod tables;
mod write;

use std::collections::BTreeSet;
use std::error::Error;
use std::time::Duration;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::error::{BuildError, SdkError};
use backon::{BackoffBuilder, ExponentialBuilder};
use linnet_domain::Page;

pub use stream::StreamEvent;

use crate::backend::{
    Change, ChangeLog, FailedCondition, Item, Key, Query, Read, Table, async_trait,
};
use crate::{Backend, Result, StoreError};

const LISTING_INDEX: &str = "by-workspace";

pub struct DynamoDb {
    client: Client,
    names: TableNames,
}

#[derive(Clone, Debug)]
pub struct TableNames {
    pub links: String,
    pub summaries: String,
    pub limits: String,
    /// Only what lists links needs it.
    pub index: Option<String>,
}

impl DynamoDb {
    pub fn new(client: Client, names: TableNames) -> Self {
        Self { client, names }
    }

    fn name(&self, table: Table) -> &str {
        match table {
            Table::Links => &self.names.links,
            Table::Summaries => &self.names.summaries,
            Table::Limits => &self.names.limits,
            Table::Index => self.names.index.as_deref().unwrap_or_default(),
        }
    }
}

#[async_trait]
impl Backend for DynamoDb {
    async fn get(&self, table: Table, key: Key, read: Read) -> Result<Option<Item>> {
        read::get(&self.client, self.name(table), key, read).await
    }

    async fn get_many(&self, table: Table, keys: BTreeSet<Key>, read: Read) -> Result<Vec<Item>> {
        read::get_many(&self.client, self.name(table), keys, read).await
    }

    async fn query(&self, table: Table, query: Query<'_>) -> Result<Page<Item>> {
        read::query(&self.client, self.name(table), query).await
    }

    async fn query_listing(
        &self,
        partition: &str,
        before: &str,
        limit: usize,
    ) -> Result<Page<Item>> {
        read::query_listing(&self.client, &self.names.links, partition, before, limit).await
    }

    async fn commit(&self, table: Table, changes: Vec<Change>) -> Result<Option<FailedCondition>> {
        write::commit(&self.client, self.name(table), &changes).await
    }

    async fn scan(&self, table: Table, after: Option<Key>) -> Result<(Vec<Item>, Option<Key>)> {
        read::scan(&self.client, self.name(table), after).await
    }

    /// Nobody can read DynamoDB's files.
    async fn wipe_old_content(&self, _: Table) -> Result<()> {
        Ok(())
    }

    /// More would outrun what a new table takes before it has scaled.
    fn writes_at_once(&self) -> usize {
        16
    }

    /// A table that was restored has a new name.
    fn index_identity(&self) -> String {
        [Table::Index, Table::Links, Table::Summaries].map(|table| self.name(table)).join(" ")
    }

    fn change_log(&self) -> Option<&dyn ChangeLog> {
        None
    }
}

/// For what the SDK does not try again by itself: conflicts, and keys that were not processed.
fn pauses() -> impl Iterator<Item = Duration> {
    let first = Duration::from_millis(3);
    ExponentialBuilder::new().with_min_delay(first).with_max_times(7).with_jitter().build()
}

async fn pause(pauses: &mut impl Iterator<Item = Duration>) -> Result<()> {
    let pause = pauses.next().ok_or(StoreError::unavailable("it stayed throttled or contended"))?;
    tokio::time::sleep(pause).await;
    Ok(())
}

impl<E: Error + Send + Sync + 'static> From<SdkError<E>> for StoreError {
    fn from(error: SdkError<E>) -> Self {
        Self::unavailable(error)
    }
}

impl From<BuildError> for StoreError {
    fn from(error: BuildError) -> Self {
        Self::malformed(error)
    }
}
