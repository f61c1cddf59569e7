//! What the server knows of its own health. No label comes from a request.

mod metrics_port;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::http::StatusCode;
use linnet_api::Verdict;
use linnet_click_log::ClickLog;
use linnet_runtime::{Metric, Metrics};
use linnet_service::ServiceError;
use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramOpts, HistogramVec, IntCounter, IntCounterVec, Opts, Registry,
};
use strum::VariantArray;

pub use metrics_port::MetricsPort;

use crate::DiskSpace;
use crate::routes::Function;

const STATUS_CLASSES: [&str; 4] = ["2xx", "3xx", "4xx", "5xx"];
const SECONDS: [f64; 12] =
    [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0];
/// Well above the longest rest that counting takes between two batches.
const LONGEST_GOOD_WAIT: Duration = Duration::from_secs(60);

pub struct Monitor {
    registry: Registry,
    /// By function. They are looked up once, since a visitor waits for this.
    requests: [([IntCounter; 4], Histogram); Function::VARIANTS.len()],
    clicks_dropped: IntCounter,
    items_damaged: IntCounter,
    stale_answers: IntCounter,
    pub is_counting_failing: AtomicBool,
    log: Arc<ClickLog>,
    folder: PathBuf,
}

impl Monitor {
    pub fn new(log: Arc<ClickLog>, folder: PathBuf) -> prometheus::Result<Self> {
        let registry = Registry::new();
        let counts = Opts::new("linnet_requests_total", "Requests that were answered.");
        let counts = registered(&registry, IntCounterVec::new(counts, &["function", "status"])?)?;
        let times = HistogramOpts::new(
            "linnet_request_duration_seconds",
            "From a whole request to its answer.",
        );
        let times = registered(
            &registry,
            HistogramVec::new(times.buckets(SECONDS.into()), &["function"])?,
        )?;
        let counter = |name, help| registered(&registry, IntCounter::new(name, help)?);
        Ok(Self {
            requests: std::array::from_fn(|index| {
                let function: &str = Function::VARIANTS[index].into();
                (
                    STATUS_CLASSES.map(|class| counts.with_label_values(&[function, class])),
                    times.with_label_values(&[function]),
                )
            }),
            clicks_dropped: counter(
                "linnet_clicks_dropped_total",
                "Clicks that were redirected, but will not be counted.",
            )?,
            items_damaged: counter(
                "linnet_items_damaged_total",
                "Stored items that counting could not read.",
            )?,
            stale_answers: counter(
                "linnet_stale_answers_total",
                "Visits answered from memory because the store failed.",
            )?,
            is_counting_failing: AtomicBool::new(false),
            registry,
            log,
            folder,
        })
    }

    pub fn note_request(&self, function: Function, status: StatusCode, time: Duration) {
        let (counts, times) = &self.requests[function as usize];
        counts[usize::from(status.as_u16() / 100).clamp(2, 5) - 2].inc();
        times.observe(time.as_secs_f64());
    }

    /// Each count is also logged.
    pub fn metrics(self: &Arc<Self>) -> Metrics {
        let monitor = self.clone();
        let logged = Metrics::logged();
        Metrics::new(move |metric, count| {
            logged.count(metric, count);
            match metric {
                Metric::ClicksDropped => monitor.clicks_dropped.inc_by(count),
                Metric::ItemsDamaged => monitor.items_damaged.inc_by(count),
                Metric::StaleAnswers => monitor.stale_answers.inc_by(count),
                // These come only from AWS's click sources.
                Metric::LinesUnparsed | Metric::ClicksUnmatched | Metric::LogFileWaitSeconds => {}
            }
        })
    }

    /// Whether the disk has room and counting keeps up.
    pub fn verdict(&self) -> Verdict {
        let (wait, _) = self.log.backlog();
        if DiskSpace::at(&self.folder).is_ok_and(|space| space.is_used_up()) {
            Err(ServiceError::DISK_FULL.to_owned())
        } else if self.is_counting_failing.load(Ordering::Relaxed) {
            Err("clicks cannot be counted; the server's log says why".to_owned())
        } else if wait > LONGEST_GOOD_WAIT {
            Err(format!("counting is {} s behind", wait.as_secs()))
        } else {
            Ok(())
        }
    }
}

fn registered<T: Collector + Clone + 'static>(
    registry: &Registry,
    metric: T,
) -> prometheus::Result<T> {
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}
