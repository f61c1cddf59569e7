//! `GET /metrics`, on a listener of its own.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use axum::BoxError;
use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use linnet_api::Readiness;
use linnet_domain::Pause;
use linnet_runtime::logs;
use linnet_store_sqlite::DiskSpace;
use prometheus::{Gauge, IntCounterVec, IntGaugeVec, Opts, Registry, TEXT_FORMAT, TextEncoder};

use super::{Monitor, lock, registered};
use crate::Functions;
use crate::listener::Handler;

pub struct MetricsPort {
    pub monitor: Arc<Monitor>,
    pub functions: Arc<Functions>,
    pub readiness: Readiness,
}

impl Handler for MetricsPort {
    fn max_body_bytes(_: &str) -> usize {
        0
    }

    async fn answer(&self, _: IpAddr, request: Request) -> Response {
        if (request.method(), request.uri().path()) != (&Method::GET, "/metrics") {
            return (StatusCode::NOT_FOUND, "This port has only GET /metrics.\n").into_response();
        }
        match self.text().await {
            Ok(text) => ([(CONTENT_TYPE, TEXT_FORMAT)], text).into_response(),
            Err(error) => {
                (StatusCode::INTERNAL_SERVER_ERROR, logs::with_causes(&*error)).into_response()
            }
        }
    }
}

impl MetricsPort {
    async fn text(&self) -> Result<String, BoxError> {
        let families = [self.monitor.registry.gather(), self.readings().await?.gather()].concat();
        Ok(TextEncoder::new().encode_to_string(&families)?)
    }

    /// What is not counted as it happens, but read when it is asked for. A reading that fails is left out.
    async fn readings(&self) -> prometheus::Result<Registry> {
        let Functions { service, redirector, .. } = &*self.functions;
        let deliverer = service.webhooks().deliverer();
        let is_ready = self.readiness.probe(service).await.is_ok();
        let webhooks = deliverer.store.webhooks().await;
        let registry = Registry::new();
        let gauge = |name, help, value| {
            registered(&registry, Gauge::new(name, help)?).map(|gauge| gauge.set(value))
        };
        let by_result = |name, help, counts: [(&str, u64); 2]| {
            let counters =
                registered(&registry, IntCounterVec::new(Opts::new(name, help), &["result"])?)?;
            counts
                .into_iter()
                .for_each(|(result, count)| counters.with_label_values(&[result]).inc_by(count));
            Ok::<_, prometheus::Error>(())
        };

        let build = IntGaugeVec::new(
            Opts::new("linnet_build_info", "The version that is running."),
            &["version"],
        )?;
        registered(&registry, build)?.with_label_values(&[env!("CARGO_PKG_VERSION")]).set(1);
        gauge("linnet_ready", "1 while /v1/ready answers 200.", u8::from(is_ready).into())?;

        gauge(
            "linnet_faults",
            "Damaged or missing things that are known in the data folder.",
            self.monitor.faults().len() as f64,
        )?;
        gauge(
            "linnet_archiving",
            "0 while the disk has too little room to keep single clicks.",
            u8::from(self.monitor.has_room_to_archive()).into(),
        )?;
        gauge(
            "linnet_backup_age_seconds",
            "How long ago the latest backup last had everything, or else the server started.",
            lock(&self.monitor.backed_up_at).elapsed().as_secs_f64(),
        )?;
        let [hits, misses] = redirector.cache_hits_and_misses();
        by_result(
            "linnet_cache_lookups_total",
            "Look-ups in the cache of links.",
            [("hit", hits), ("miss", misses)],
        )?;
        let (wait, bytes) = self.monitor.log.backlog();
        gauge(
            "linnet_counting_lag_seconds",
            "How long the oldest uncounted clicks have waited.",
            wait.as_secs_f64(),
        )?;
        gauge(
            "linnet_click_log_bytes",
            "The size of the clicks that wait to be counted.",
            bytes as f64,
        )?;

        let [delivered, failed] = [&deliverer.attempts.delivered, &deliverer.attempts.failed]
            .map(|count| count.load(Ordering::Relaxed));
        by_result(
            "linnet_webhook_attempts_total",
            "Messages that were sent to webhooks.",
            [("delivered", delivered), ("failed", failed)],
        )?;
        if let Ok(webhooks) = webhooks {
            let stopped = webhooks
                .iter()
                .filter(|webhook| webhook.pause.is_some_and(|pause| pause != Pause::Requested));
            gauge(
                "linnet_webhooks_paused",
                "Webhooks that are paused, and not because an admin asked for it.",
                stopped.count() as f64,
            )?;
        }
        if let Ok(DiskSpace { available, total }) = DiskSpace::at(&self.monitor.folder) {
            gauge(
                "linnet_disk_available_bytes",
                "Room on the disk that holds the data folder.",
                available as f64,
            )?;
            gauge("linnet_disk_size_bytes", "The size of that disk.", total as f64)?;
        }
        Ok(registry)
    }
}
