//! Hands waiting clicks to the aggregator, a batch at a time.

use std::sync::Arc;

use axum::BoxError;
use linnet_aggregator::{Aggregator, PlacedClick};
use linnet_click_log::{ClickLog, Visits};
use linnet_domain::{Sequence, ShardId};
use linnet_runtime::Metric;

pub struct Counter {
    pub log: Arc<ClickLog>,
    pub aggregator: Aggregator,
}

#[derive(Default)]
pub struct Counted {
    /// How many links were clicked, which is what a batch's cost depends on.
    pub links: usize,
    /// More may be waiting.
    pub is_behind: bool,
}

impl Counter {
    /// A segment is deleted only when all its clicks are counted, so a batch that fails comes again.
    pub async fn count_batch(&self) -> Result<Counted, BoxError> {
        self.count(true).await
    }

    /// Unless it `keeps_clicks`, they are left out of the archive.
    pub async fn count(&self, keeps_clicks: bool) -> Result<Counted, BoxError> {
        let segments = self.log.sealed();
        let Some(first) = segments.first() else { return Ok(Counted::default()) };
        let mut batch = self.aggregator.begin(first.stream.clone(), ShardId(0));
        batch.keeps_clicks = keeps_clicks;
        let mut taken = 0;
        while !batch.is_full()
            && let Some(segment) = segments.get(taken).filter(|next| next.stream == first.stream)
        {
            let record = &Sequence::from(segment.number);
            let (Visits { clicks, misses }, is_damaged) = segment.read()?;
            if is_damaged {
                tracing::error!(file = %segment.path.display(), "a part of a click log is damaged, and was skipped");
                self.aggregator.metrics.count(Metric::ItemsDamaged, 1);
            }
            misses.into_iter().for_each(|miss| batch.add_miss(record, miss));
            let clicks = clicks.into_iter().enumerate();
            batch
                .add(clicks.map(|(line, click)| PlacedClick { record, line, click }).collect())
                .await?;
            taken += 1;
        }
        let links = batch.finish().await?;
        self.log.remove_oldest(taken)?;
        Ok(Counted { links, is_behind: taken < segments.len() })
    }
}
