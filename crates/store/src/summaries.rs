use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use aws_sdk_dynamodb::types::AttributeValue;
use jiff::civil::Date;
use linnet_domain::{LinkId, Period, Subject, Summary, SummaryKey};

use crate::item::{self, Key};
use crate::read::Read;
use crate::summary_item::{self, SummaryItem};
use crate::write::{Change, When};
use crate::{Store, StoreError, Write};

impl Store {
    /// A summary for each key, as it is now; an empty one if nothing was counted yet.
    pub async fn summaries(&self, keys: &[&SummaryKey]) -> Result<Vec<Summary>, StoreError> {
        let keys: Vec<_> = keys.iter().map(|key| summary_item::key(key)).collect();
        let items =
            self.get_all(&self.tables.summaries, keys.iter().cloned().collect(), Read::Consistent);
        let mut items: BTreeMap<_, _> =
            items.await?.into_iter().map(|item| (Key::of(&item), item)).collect();
        let summary = |key| match items.remove(&Some(key)) {
            Some(item) => item::decode::<SummaryItem>(item)?.try_into(),
            None => Ok(Summary::default()),
        };
        keys.into_iter().map(summary).collect()
    }

    /// Stores a summary, unless it was written since it was read. Its marks move only with its
    /// revision, so this is also the condition that they are still the ones read.
    pub async fn save_summary(
        &self,
        key: &SummaryKey,
        summary: Summary,
    ) -> Result<Write, StoreError> {
        let unchanged = When::Unchanged(summary.revision);
        let put = Change::Put(summary_item::encode(key, summary)?, unchanged);
        Ok(self.commit(&self.tables.summaries, &[put]).await?.into())
    }

    /// Hands over each summary of these UTC days as it arrives: a day has one for every shard.
    pub async fn each_daily_summary<E: From<StoreError>>(
        &self,
        subject: &Subject,
        days: &RangeInclusive<Date>,
        mut take: impl FnMut(Date, Summary) -> Result<(), E>,
    ) -> Result<(), E> {
        let periods = Period::Day(*days.start())..=Period::Day(*days.end());
        self.each_item(subject, periods, |item| take(item.date()?, item.try_into()?)).await
    }

    pub async fn total_clicks(&self, link: &LinkId) -> Result<u64, StoreError> {
        let mut total = 0;
        let add = |item| Summary::try_from(item).map(|summary| total += summary.clicks);
        self.each_item(&Subject::Link(link.clone()), Period::AllTime..=Period::AllTime, add)
            .await?;
        Ok(total)
    }

    async fn each_item<E: From<StoreError>>(
        &self,
        subject: &Subject,
        periods: RangeInclusive<Period>,
        mut take: impl FnMut(SummaryItem) -> Result<(), E>,
    ) -> Result<(), E> {
        let first = summary_item::period_name(*periods.start());
        // `$` sorts right after the `#` that comes before the shard.
        let last = summary_item::period_name(*periods.end()) + "$";
        let query = (self.client.query().table_name(&self.tables.summaries))
            .key_condition_expression("pk = :partition AND sk BETWEEN :first AND :last")
            .expression_attribute_values(":first", AttributeValue::S(first))
            .expression_attribute_values(":last", AttributeValue::S(last));
        for partition in summary_item::partitions(subject) {
            let query = query
                .clone()
                .expression_attribute_values(":partition", AttributeValue::S(partition));
            let mut items = query.into_paginator().items().send();
            while let Some(item) = items.try_next().await.map_err(StoreError::from)? {
                take(item::decode(item)?)?;
            }
        }
        Ok(())
    }
}
