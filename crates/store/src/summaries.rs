//! The summaries that reports are made from.

mod calendars;
mod summary_item;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use jiff::civil::Date;
use linnet_domain::{Day, LinkId, Period, Subject, Summary, SummaryKey};

use crate::backend::item::REVISION;
use crate::backend::{Attributes, Change, Item, Key, Query, Read, SortKeys, Table, When};
use crate::{Store, StoreError, Write};

/// A summary as it was found, which may be damaged. It is empty if nothing was counted yet.
pub struct StoredSummary(Option<Item>);

impl StoredSummary {
    pub fn read(&self) -> Result<Summary, StoreError> {
        self.0.as_ref().map_or(Ok(Summary::default()), summary_item::decode)
    }
}

/// A summary in its stored form, which takes a tenth of the memory.
pub struct SummaryWrite(Item, When);

impl SummaryWrite {
    pub fn new(key: &SummaryKey, summary: Summary) -> Result<Self, StoreError> {
        let unchanged = When::unchanged(summary.revision);
        Ok(Self(summary_item::encode(key, summary)?, unchanged))
    }
}

impl Store {
    /// One for each key, as it is now.
    pub async fn summaries(&self, keys: &[&SummaryKey]) -> Result<Vec<StoredSummary>, StoreError> {
        let keys: Vec<_> = keys.iter().map(|key| summary_item::key(key)).collect();
        let wanted = keys.iter().cloned().collect();
        let items = self.backend.get_many(Table::Summaries, wanted, Read::Consistent).await?;
        let places: HashMap<_, _> = keys.iter().zip(0..).collect();
        let mut summaries: Vec<_> = keys.iter().map(|_| StoredSummary(None)).collect();
        for item in items {
            let place: usize = places[&item.key];
            summaries[place].0 = Some(item);
        }
        Ok(summaries)
    }

    /// Stores a summary, unless it was written since it was read. Its marks move only with its
    /// revision, so this is also the condition that they are still the ones read.
    pub async fn save_summary(&self, write: SummaryWrite) -> Result<Write, StoreError> {
        self.put_summary(write.0, write.1).await
    }

    /// As [`Self::save_summary`], for all of them or none.
    pub async fn save_summaries(&self, writes: Vec<SummaryWrite>) -> Result<Write, StoreError> {
        let puts = writes.into_iter().map(|SummaryWrite(item, when)| Change::Put(item, when));
        Ok(self.backend.commit(Table::Summaries, puts.collect()).await?.into())
    }

    /// Copies a damaged summary to a key that no report reads, and puts `salvaged` in its place.
    /// Returns that key.
    pub async fn set_summary_aside(
        &self,
        key: &SummaryKey,
        StoredSummary(damaged): StoredSummary,
        salvaged: Summary,
    ) -> Result<Key, StoreError> {
        let revision = damaged.as_ref().and_then(|item| item.attribute(REVISION)?.as_u64());
        let revision = revision.filter(|&revision| revision > 0);
        let Key { partition, sort } = summary_item::key(key);
        let aside =
            Key::new(format!("damaged#{partition}"), format!("{sort}#{}", revision.unwrap_or(0)));
        if let Some(item) = damaged {
            let bytes = || Attributes::from([("bytes".to_owned(), item.packed.clone().into())]);
            let kept = item.unpack().unwrap_or_else(|_| bytes());
            let _ = self.put_summary(Item::new(aside.clone(), &kept)?, When::Always).await?;
        }
        let salvaged = Summary { revision: revision.unwrap_or(0), ..salvaged };
        let when = revision.map_or(When::Always, When::unchanged);
        // If this is lost, the summary is read again in any case.
        let _ = self.put_summary(summary_item::encode(key, salvaged)?, when).await?;
        Ok(aside)
    }

    /// Hands over each summary of these dates as it arrives: a day has one for every shard.
    pub async fn each_daily_summary<E: From<StoreError>>(
        &self,
        subject: &Subject,
        days: &RangeInclusive<Date>,
        mut take: impl FnMut(Day, Summary) -> Result<(), E>,
    ) -> Result<(), E> {
        let periods = Period::Day(Day::utc(*days.start()))..=Period::Day(Day::utc(*days.end()));
        let take = |item: Item| take(summary_item::day(&item)?, summary_item::decode(&item)?);
        self.each_item(subject, periods, take).await
    }

    pub async fn total_clicks(&self, link: &LinkId) -> Result<u64, StoreError> {
        let mut total = 0;
        let add = |item| summary_item::decode(&item).map(|summary| total += summary.clicks);
        self.each_item(&Subject::Link(link.clone()), Period::AllTime..=Period::AllTime, add)
            .await?;
        Ok(total)
    }

    async fn put_summary(&self, item: Item, when: When) -> Result<Write, StoreError> {
        Ok(self.backend.commit(Table::Summaries, vec![Change::Put(item, when)]).await?.into())
    }

    async fn each_item<E: From<StoreError>>(
        &self,
        subject: &Subject,
        periods: RangeInclusive<Period>,
        mut take: impl FnMut(Item) -> Result<(), E>,
    ) -> Result<(), E> {
        let first = summary_item::period_name(*periods.start());
        // `$` sorts right after the `#` that comes before the start or the shard.
        let last = summary_item::period_name(*periods.end()) + "$";
        for partition in &summary_item::partitions(subject) {
            let mut after = None;
            loop {
                let query = Query {
                    partition,
                    sort_keys: SortKeys::Between(&first, &last),
                    after: after.as_deref(),
                    limit: usize::MAX,
                    backwards: false,
                    read: Read::Eventual,
                };
                let page = self.backend.query(Table::Summaries, query).await?;
                page.items.into_iter().try_for_each(&mut take)?;
                let Some(next) = page.next else { break };
                after = Some(next.0);
            }
        }
        Ok(())
    }
}
