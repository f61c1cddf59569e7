//! Whether this deployment can do all of its work just now.

use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use linnet_runtime::logs;
use linnet_service::Service;
use tokio::sync::Mutex;
use tokio::time::timeout;

/// Anyone may ask, and a probe writes, so an answer is used again for this long.
const LIFE_OF_AN_ANSWER: SignedDuration = SignedDuration::from_secs(1);
const TIME_FOR_THE_STORE: Duration = Duration::from_secs(3);

/// The error is the cause, fit to show to anyone.
pub type Verdict = Result<(), String>;

#[derive(Clone)]
pub struct Readiness {
    /// Checks of the disk and of counting, which only `linnet serve` has. On AWS, alarms watch counting.
    probe_home: Arc<dyn Fn() -> Verdict + Send + Sync>,
    last: Arc<Mutex<Option<(Timestamp, Verdict)>>>,
}

impl Readiness {
    pub fn of_store_only() -> Self {
        Self::of_store_and(|| Ok(()))
    }

    pub fn of_store_and(probe_home: impl Fn() -> Verdict + Send + Sync + 'static) -> Self {
        Self { probe_home: Arc::new(probe_home), last: Arc::default() }
    }

    pub async fn probe(&self, service: &Service) -> Verdict {
        let mut last = self.last.lock().await;
        let is_fresh = |at: &Timestamp| service.now().duration_since(*at).abs() < LIFE_OF_AN_ANSWER;
        if let Some((_, verdict)) = last.as_ref().filter(|(at, _)| is_fresh(at)) {
            return verdict.clone();
        }
        let verdict = match (self.probe_home)() {
            Ok(()) => probe_store(service).await,
            failure => failure,
        };
        last.insert((service.now(), verdict)).1.clone()
    }
}

async fn probe_store(service: &Service) -> Verdict {
    let probed = timeout(TIME_FOR_THE_STORE, service.probe_store()).await;
    probed.map_err(|_| "the store does not answer in time")?.map_err(|error| {
        tracing::error!(error = logs::with_causes(&error), "the store failed its probe");
        error.to_string()
    })
}
