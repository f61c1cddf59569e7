//! Starts and stops the listeners and the background work of `linnet serve`.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::extract::Request;
use axum::response::Response;
use axum::{BoxError, Router};
use futures_util::future::join5;
use linnet_aggregator::{Aggregator, LineCounter};
use linnet_api::Readiness;
use linnet_archive::{Archive, ArchiveError};
use linnet_click_log::ClickLog;
use linnet_domain::{Clock, Secret, VisitorHasher};
use linnet_engines::{Engines, Poller};
use linnet_redirector::ClickSource;
use linnet_runtime::Metrics;
use linnet_service::{Dns, Policy, Service, ServiceError};
use linnet_store::{Store, StoreError};
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};
use tower::ServiceExt;

use crate::front_door::FrontDoor;
use crate::listener::{self, Handler};
use crate::monitor::{MetricsPort, Monitor};
use crate::{
    BackendKind, Counter, Countries, DataFolder, DataFolderError, Database, Functions,
    TrustedProxies, Wiring, background, front_door,
};

/// From the signal. What is not counted by then stays in the log for the next start.
const COUNTING_AT_STOP: Duration = Duration::from_secs(3);

pub struct ServerConfig {
    pub listener: TcpListener,
    pub engines_listener: Option<TcpListener>,
    pub metrics_listener: Option<TcpListener>,
    pub countries: Option<Countries>,
    pub policy: Policy,
    pub hashing_secret: Secret,
    pub dns: Dns,
    pub trusted_proxies: TrustedProxies,
}

pub struct RunningServer {
    functions: Arc<Functions>,
    database: Database,
    log: Arc<ClickLog>,
    /// In the order in which they stop.
    listeners: Tasks,
    logging: Tasks,
    counting: Tasks,
    abandon_counting: DropGuard,
}

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error(transparent)]
    Folder(#[from] DataFolderError),
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    #[error(transparent)]
    BaseUrl(ServiceError),
    #[error("cannot set up the embedded stream")]
    Stream(#[source] BoxError),
    #[error("cannot set up the metrics")]
    Metrics(#[from] prometheus::Error),
    #[error("cannot start the server's threads")]
    Threads(#[source] io::Error),
    #[error("the database could not be closed; keep its -wal files with it")]
    Close(#[source] StoreError),
}

/// Work that is told to stop together, and also when this is dropped.
struct Tasks {
    running: JoinSet<()>,
    stop: DropGuard,
}

struct EnginesPort(Router);

impl RunningServer {
    pub async fn start(folder: &DataFolder, config: ServerConfig) -> Result<Self, ServerError> {
        let (has_engines, archive_retention) =
            (config.engines_listener.is_some(), config.policy.archive_retention);
        let kind = if has_engines { BackendKind::Engines } else { BackendKind::Sqlite };
        let database = folder.open_database(kind).await?;
        let (store, archive) = (Store::new(database.backend()), Archive::in_folder(folder.path())?);
        let hasher = VisitorHasher::new(&config.hashing_secret);
        let countries = config.countries.map(Arc::new);
        let lookup = countries.clone().map(Countries::into_lookup);
        let log = Arc::new(folder.open_click_log(hasher.clone())?.with_countries(lookup.clone()));

        let monitor = Arc::new(Monitor::new(log.clone(), folder.path().to_owned())?);
        let metrics = monitor.metrics();
        let probed = monitor.clone();
        let readiness = Readiness::of_store_and(move || probed.verdict());
        let aggregator = Aggregator {
            store: store.clone(),
            archive: archive.clone(),
            metrics: metrics.clone(),
            clock: Clock::system(),
        };
        let mut counter =
            Counter { log: log.clone(), aggregator: aggregator.clone(), stream: None };
        let mut listeners = Tasks::new();
        if let (Database::Engines(engines), Some(socket)) = (&database, config.engines_listener) {
            let poller = Poller::create_stream(engines.clone(), &engines.sdk()).await;
            let (hasher, base_url) = (hasher.clone(), config.policy.base_url.clone());
            let reader = LineCounter { aggregator: aggregator.clone(), hasher, base_url };
            counter.stream = Some((poller.map_err(ServerError::Stream)?, reader));
            let port = EnginesPort(engines.router());
            listeners.running.spawn(listener::serve(socket, listeners.stop_signal(), port));
        }

        background::backfill(&store).await;
        let sink = log.clone();
        let functions = Arc::new(Functions::new(Wiring {
            store: store.clone(),
            click_source: ClickSource::Local(Box::new(move |answer, line| {
                sink.record(answer, line)
            })),
            clock: Clock::system(),
            metrics: metrics.clone(),
            policy: config.policy,
            archive,
            hasher,
            dns: config.dns,
            readiness: readiness.clone(),
            countries: lookup,
        }));
        match functions.service.links().adopt_names().await {
            Ok(()) => {}
            Err(error @ ServiceError::HostHasLinks { .. }) => {
                database.close().await.map_err(ServerError::Close)?;
                return Err(ServerError::BaseUrl(error));
            }
            // Links are still served. The next new one tries again.
            Err(error) => tracing::error!(%error, "the base URL could not be stored"),
        }
        let watched = log.clone();
        functions
            .service
            .watch_counting(Box::new(move || Box::pin(background::catch_up(watched.clone()))));
        if let Some(socket) = config.metrics_listener {
            let port =
                MetricsPort { monitor: monitor.clone(), functions: functions.clone(), readiness };
            listeners.running.spawn(listener::serve(socket, listeners.stop_signal(), port));
        }
        let door = FrontDoor {
            functions: functions.clone(),
            proxies: config.trusted_proxies,
            monitor: monitor.clone(),
            others: Handle::current(),
        };
        let front = front_door::open(config.listener, door, listeners.stop_signal());
        listeners.running.spawn_blocking(front.map_err(ServerError::Threads)?);

        let mut logging = Tasks::new();
        let (written, sealed) = (log.clone(), log.clone());
        logging.on_own_thread(async move |stop| background::write_clicks(&written, &stop).await);
        logging.on_own_thread(async move |stop| {
            background::seal_clicks(&sealed, &metrics, &stop).await
        });

        let (mut counting, abandon) = (Tasks::new(), CancellationToken::new());
        let abandon_counting = abandon.clone().drop_guard();
        counting.on_own_thread(async move |finish| {
            abandon
                .run_until_cancelled(background::count_clicks(
                    &counter,
                    &monitor.is_counting_failing,
                    &finish,
                ))
                .await;
        });
        let deliverer = functions.service.webhooks().deliverer().clone();
        counting.on_own_thread(async move |stop| {
            stop.run_until_cancelled(background::deliver_webhooks(&deliverer)).await;
        });
        let (swept, path, started) =
            (database.clone(), folder.path().to_owned(), SystemTime::now());
        let steady = folder.steady_clock();
        let tidier = Aggregator { clock: Clock::new(move || steady.now()), ..aggregator };
        counting.on_own_thread(async move |stop| {
            if let Err(error) = linnet_archive::remove_leftovers(&path, started) {
                tracing::error!(%error, "half-written archive files could not be deleted");
            }
            let (sweeps, tidying) = (
                background::sweep(&swept, &tidier.clock),
                background::tidy_closed_days(&tidier, archive_retention),
            );
            let (erasures, backfill) =
                (background::finish_erasures(&swept), background::finish_backfill(&store));
            let files = background::look_after_files(&path, countries.as_deref());
            stop.run_until_cancelled(join5(sweeps, tidying, erasures, backfill, files)).await;
        });
        Ok(Self { functions, database, log, listeners, logging, counting, abandon_counting })
    }

    pub fn service(&self) -> &Service {
        &self.functions.service
    }

    /// Finishes the requests in progress, logs their clicks, counts for a moment, and closes the database.
    pub async fn stop(self) -> Result<(), ServerError> {
        let deadline = Instant::now() + COUNTING_AT_STOP;
        self.listeners.stop().await;
        self.logging.stop().await;
        self.log.write();
        background::seal(&self.log, &Metrics::logged()).await;

        let mut counting = std::pin::pin!(self.counting.stop());
        if timeout_at(deadline, &mut counting).await.is_err() {
            drop(self.abandon_counting);
            counting.await;
        }
        // If this is cut off or fails, the next start does it.
        timeout_at(deadline, self.database.finish_erasures()).await.ok();
        if !self.log.sealed().is_empty() {
            tracing::info!("some clicks are still in the click log; the next start counts them");
        }
        self.database.close().await.map_err(ServerError::Close)
    }
}

impl Tasks {
    fn new() -> Self {
        Self { running: JoinSet::new(), stop: CancellationToken::new().drop_guard() }
    }

    fn stop_signal(&self) -> CancellationToken {
        self.stop.token().clone()
    }

    /// For work that takes long stretches or waits for the disk, which no request must wait for.
    fn on_own_thread(&mut self, work: impl AsyncFnOnce(CancellationToken) + Send + 'static) {
        let stop = self.stop_signal();
        self.running.spawn_blocking(move || Handle::current().block_on(work(stop)));
    }

    async fn stop(self) {
        drop(self.stop);
        self.running.join_all().await;
    }
}

impl Handler for EnginesPort {
    fn max_body_bytes(_: &str) -> usize {
        Engines::MAX_BODY_BYTES
    }

    async fn answer(&self, _: IpAddr, request: Request) -> Response {
        let Ok(response) = self.0.clone().oneshot(request).await;
        response
    }
}
