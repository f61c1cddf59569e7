//! Where an app's clicks wait, and counting them when a test says so.

use std::path::Path;
use std::sync::Arc;

use aws_config::SdkConfig;
use axum::BoxError;
use jiff::SignedDuration;
use linnet_aggregator::{AggregateError, Aggregator, LineCounter};
use linnet_click_log::ClickLog;
use linnet_domain::{LogLine, VisitorHasher};
use linnet_emulator::{CLICK_STREAM, Emulator, Poller};
use linnet_redirect::kinesis_source;
use linnet_redirector::ClickSource;
use linnet_runtime::Metrics;
use linnet_server::Counter;

use crate::support::{App, Shard, roles};

/// Makes the redirect's end of it, for each start of the functions.
pub type NewSource = Box<dyn Fn() -> ClickSource + Send + Sync>;

pub enum Clicks {
    Stream(Poller),
    Log(Arc<ClickLog>),
}

impl Clicks {
    pub async fn on_stream(
        emulator: &Emulator,
        sdk: &SdkConfig,
        metrics: &Metrics,
    ) -> (Self, NewSource) {
        let poller = Poller::create_stream(emulator.clone(), sdk).await.unwrap();
        let sdk = sdk.clone();
        let metrics = metrics.clone();
        (
            Self::Stream(poller),
            Box::new(move || kinesis_source(&sdk, CLICK_STREAM.into(), metrics.clone())),
        )
    }

    pub fn in_log(folder: &Path, hasher: &VisitorHasher) -> (Self, NewSource) {
        let log = Arc::new(ClickLog::open(folder, hasher.clone()).unwrap());
        let shared = log.clone();
        let source = move || {
            let sink = shared.clone();
            ClickSource::Local(Box::new(move |answer, line| sink.record(answer, line)))
        };
        (Self::Log(log), Box::new(source))
    }
}

impl App {
    /// Counts every click so far.
    pub async fn settle(&self) -> Result<(), BoxError> {
        while self.count_batch().await? {}
        Ok(())
    }

    /// Returns whether more may be waiting.
    pub async fn count_batch(&self) -> Result<bool, BoxError> {
        match &self.clicks {
            Clicks::Stream(poller) => {
                let reader = self.line_counter();
                let poll = poller.poll(async |event| reader.count_records(event).await);
                Ok(roles::run_as("AggregateFunction", poll).await? > 0)
            }
            Clicks::Log(log) => {
                log.write();
                log.seal()?;
                Ok(self.counter(log).count_batch().await?.is_behind)
            }
        }
    }

    pub fn counter(&self, log: &Arc<ClickLog>) -> Counter {
        Counter { log: log.clone(), aggregator: self.aggregator() }
    }

    /// Puts lines on a shard, each as a record, and counts them in batches as large as Lambda's.
    pub async fn count<'a>(&self, shard: &mut Shard, lines: impl IntoIterator<Item = LogLine<'a>>) {
        let first = shard.records.len();
        lines.into_iter().for_each(|line| shard.put(line.to_string()));
        for start in (first..shard.records.len()).step_by(10_000) {
            let end = shard.records.len().min(start + 10_000);
            let aggregator = self.line_counter();
            let batch = shard.batch(start..end);
            roles::run_as("AggregateFunction", aggregator.count_records(&batch)).await.unwrap();
        }
    }

    /// One run of the scheduled work on closed days.
    pub async fn tidy(&self) -> Result<(), AggregateError> {
        let aggregator = self.aggregator();
        let deadline = self.clock.deadline_in(SignedDuration::from_mins(4));
        roles::run_as(
            "UpkeepFunction",
            aggregator.tidy_closed_days(self.policy.settings.archive_retention, &deadline),
        )
        .await
    }

    pub fn aggregator(&self) -> Aggregator {
        let archive = self.archive.clone();
        let metrics = self.metrics.clone();
        Aggregator { store: self.store(), archive, metrics, clock: self.clock.clone() }
    }

    pub fn line_counter(&self) -> LineCounter {
        let hasher = self.hasher.clone();
        let base_url = self.policy.base_url.clone();
        LineCounter { aggregator: self.aggregator(), hasher, base_url }
    }
}
