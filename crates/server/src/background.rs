//! The work that no request asks for, and its pace. Each loop outlasts a failure or a panic.

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::BoxError;
use backon::{BackoffBuilder, ExponentialBuilder};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt, TryFutureExt};
use jiff::SignedDuration;
use linnet_aggregator::Aggregator;
use linnet_click_log::{ClickLog, Dropped};
use linnet_domain::{Clock, Retention};
use linnet_index::Index;
use linnet_runtime::{Metric, Metrics, logs};
use linnet_service::Deliverer;
use linnet_store::Store;
use linnet_store_sqlite::Sqlite;
use tokio::time::{Instant, interval, sleep, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use crate::{Counted, Counter, Countries, DataFolder};

/// About the most that `kill -9` loses.
const WRITE_EVERY: Duration = Duration::from_millis(20);
/// About the most that a power cut loses.
const SEAL_EVERY: Duration = Duration::from_millis(400);
/// A segment is in memory as a whole while it is counted, and takes about six times its size.
const SEAL_AT_BYTES: u64 = 400_000;
const SWEEP_EVERY: Duration = Duration::from_secs(6 * 60 * 60);
const TIDYING_AT_A_TIME: SignedDuration = SignedDuration::from_mins(4);
const REST_AFTER_TIDYING: Duration = Duration::from_secs(60);
const FINISH_ERASURES_EVERY: Duration = Duration::from_secs(5);
const PAUSE_AFTER_FAILED_REWRITE: Duration = Duration::from_secs(10 * 60);
/// How long one step of the backfill runs. It is also the most that the backfill delays the first start
/// after an upgrade.
const BACKFILL_AT_A_TIME: SignedDuration = SignedDuration::from_secs(3);
/// A list does not wait for this: it first indexes whatever is left.
const INDEX_CHANGES_EVERY: Duration = Duration::from_millis(500);
const INDEX_CLICKS_EVERY: Duration = Duration::from_secs(5);
const BUSY_COUNTING: Duration = Duration::from_millis(500);
const LONGEST_WAIT_FOR_COUNTING: Duration = Duration::from_secs(30);
const INDEXING_AT_A_TIME: SignedDuration = SignedDuration::from_secs(1);
const FLOOD_OF_CHANGES: Duration = Duration::from_millis(50);
const LONGEST_WAIT_FOR_MERGING: Duration = Duration::from_secs(20);
const PURGING_AT_A_TIME: SignedDuration = SignedDuration::from_mins(10);
const LOOK_FOR_DELIVERIES_EVERY: Duration = Duration::from_millis(250);
const REST_OF_A_LANE: Duration = Duration::from_secs(2);
const DELIVERING_AT_A_TIME: SignedDuration = SignedDuration::from_mins(1);

const LOOK_AT_FILES_EVERY: Duration = Duration::from_secs(2);
const SHORTEST_REST: Duration = Duration::from_millis(200);
const LONGEST_REST: Duration = Duration::from_secs(5);
const LONGEST_CATCH_UP: Duration = Duration::from_secs(8);
/// About ten times what it costs to write a link's counts.
const REST_PER_LINK: Duration = Duration::from_micros(150);
/// Also how long counting can take to notice that a full disk has room again.
const LONGEST_PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(15);

/// Returns whether it is done.
pub async fn backfill(store: &Store) -> bool {
    let work =
        async { Ok(store.backfill(&Clock::system().deadline_in(BACKFILL_AT_A_TIME)).await?) };
    attempt("old aliases could not be indexed", work).await == Some(true)
}

pub async fn finish_backfill(store: &Store) {
    while !backfill(store).await {
        sleep(LONGEST_REST).await;
    }
}

/// A new build goes on for a few seconds here, so a small folder has its lists from the start.
pub async fn begin_index(index: &Index) {
    let deadline = Clock::system().deadline_in(SignedDuration::ZERO);
    attempt("the index of links could not be built", index.build(&deadline).err_into()).await;
}

/// Builds the index if need be, and then keeps it current.
pub async fn maintain_index(index: &Index, log: &ClickLog) {
    let mut clicks_due = Instant::now();
    let mut merged_at = Instant::now();
    loop {
        let step = async {
            let deadline = || Clock::system().deadline_in(INDEXING_AT_A_TIME);
            let is_built = index.build(&deadline()).await?;
            let began = Instant::now();
            index.catch_up().await?;
            let is_flooded = began.elapsed() > FLOOD_OF_CHANGES;
            // While counting is busy, the same links are likely to be clicked again.
            let is_counting_busy = log.backlog().0 > BUSY_COUNTING;
            let patience =
                if is_counting_busy { LONGEST_WAIT_FOR_COUNTING } else { Duration::ZERO };
            if Instant::now() >= clicks_due + patience {
                let began = Instant::now();
                index.catch_up_with_clicks(None).await?;
                // A link costs the same however often it was clicked, so under load this waits for more.
                clicks_due = Instant::now() + INDEX_CLICKS_EVERY.max(began.elapsed() * 10);
            }
            // What an import adds is merged in a few large steps, which writes less than many small ones.
            if !is_flooded || merged_at.elapsed() > LONGEST_WAIT_FOR_MERGING {
                index.compact(None, &deadline()).await?;
                merged_at = Instant::now();
            }
            Ok(is_built)
        };
        match attempt("the index of links could not be brought up to date", step).await {
            Some(true) => sleep(INDEX_CHANGES_EVERY).await,
            Some(false) => tokio::task::yield_now().await,
            None => sleep(LONGEST_PAUSE_AFTER_FAILURE).await,
        }
    }
}

/// Blocks its thread, and needs no runtime's timer, so that nothing else can make it late.
pub async fn write_clicks(log: &ClickLog, stop: &CancellationToken) {
    while !stop.is_cancelled() {
        std::thread::sleep(WRITE_EVERY);
        let write = async {
            log.write();
            Ok(())
        };
        attempt("clicks could not be logged", write).await;
    }
}

pub async fn seal_clicks(log: &ClickLog, metrics: &Metrics, stop: &CancellationToken) {
    let mut due = Instant::now() + SEAL_EVERY;
    while stop.run_until_cancelled(sleep(SEAL_EVERY / 4)).await.is_some() {
        if Instant::now() >= due || log.open_bytes() >= SEAL_AT_BYTES {
            seal(log, metrics).await;
            due = Instant::now() + SEAL_EVERY;
        }
    }
}

pub async fn seal(log: &ClickLog, metrics: &Metrics) {
    attempt("the click log could not be synced", async { Ok(log.seal()?) }).await;
    if let Some(Dropped { clicks, cause }) = log.take_dropped() {
        tracing::error!(error = %cause, "clicks could not be logged");
        metrics.count(Metric::ClicksDropped, clicks);
    }
}

/// Once `finish` is cancelled, returns as soon as nothing is left that it can count.
pub async fn count_clicks(counter: &Counter, is_failing: &AtomicBool, finish: &CancellationToken) {
    let backoff = (ExponentialBuilder::new().with_min_delay(SHORTEST_REST))
        .with_max_delay(LONGEST_PAUSE_AFTER_FAILURE)
        .without_max_times();
    let mut pauses = backoff.build();
    loop {
        let is_last = finish.is_cancelled();
        let counted =
            attempt("counting failed, and will be tried again", counter.count_batch()).await;
        is_failing.store(counted.is_none(), Ordering::Relaxed);
        match counted {
            None | Some(Counted { is_behind: false, .. }) if is_last => return,
            Some(counted) => {
                pauses = backoff.build();
                finish.run_until_cancelled(rest(counted, &counter.log)).await;
            }
            None => {
                finish.run_until_cancelled(sleep(pauses.next().unwrap_or_default())).await;
            }
        }
    }
}

/// Returns whether every click so far has been counted in time.
pub async fn catch_up(log: Arc<ClickLog>) -> bool {
    let sealing = log.clone();
    let seal = tokio::task::spawn_blocking(move || {
        sealing.write();
        sealing.seal()
    });
    let is_sealed = matches!(seal.await, Ok(Ok(())));
    let Some(last) = log.sealed().pop() else { return is_sealed };
    let counted = async {
        while log.sealed().iter().any(|segment| segment.path == last.path) {
            sleep(WRITE_EVERY).await;
        }
    };
    timeout_at(Instant::now() + LONGEST_CATCH_UP, counted).await.is_ok() && is_sealed
}

/// Each lane of each webhook is taken up again as soon as it is free, so a slow one holds up no other.
pub async fn deliver_webhooks(deliverer: &Deliverer) {
    let mut busy = HashSet::new();
    let mut running = FuturesUnordered::new();
    let deliver = async |(webhook, lane)| {
        let deadline = deliverer.clock.deadline_in(DELIVERING_AT_A_TIME);
        let work = async { Ok(deliverer.deliver(&webhook, lane, &deadline).await?) };
        if attempt("webhooks could not be sent", work).await != Some(false) {
            sleep(REST_OF_A_LANE).await;
        }
        (webhook, lane)
    };
    loop {
        let lanes =
            attempt("webhooks could not be read", async { Ok(deliverer.lanes().await?) }).await;
        let rest = if lanes.is_some() { LOOK_FOR_DELIVERIES_EVERY } else { LONGEST_REST };
        running.extend(
            lanes.into_iter().flatten().filter(|lane| busy.insert(lane.clone())).map(deliver),
        );
        let next_look = Instant::now() + rest;
        while let Ok(Some(lane)) = timeout_at(next_look, running.next()).await {
            busy.remove(&lane);
        }
        sleep_until(next_look).await;
    }
}

pub async fn sweep(database: &Sqlite, clock: &Clock) {
    let mut ticks = interval(SWEEP_EVERY);
    loop {
        ticks.tick().await;
        attempt("expired rows could not be deleted", database.sweep(clock.now()).err_into()).await;
    }
}

pub async fn maintain_files(folder: &Path, countries: Option<&Countries>) {
    loop {
        attempt("no room could be set aside", async { Ok(DataFolder::keep_reserve(folder)?) })
            .await;
        let reload = async { countries.map_or(Ok(()), Countries::reload_if_changed) };
        attempt("the file of countries cannot be read, so the earlier one stays in use", reload)
            .await;
        sleep(LOOK_AT_FILES_EVERY).await;
    }
}

pub async fn tidy_closed_days(aggregator: &Aggregator, retention: Retention) {
    loop {
        let deadline = aggregator.clock.deadline_in(TIDYING_AT_A_TIME);
        let tidy = async { Ok(aggregator.tidy_closed_days(retention, &deadline).await?) };
        attempt("closed days could not be merged, packed or deleted", tidy).await;
        sleep(REST_AFTER_TIDYING).await;
    }
}

/// A large file takes seconds to rewrite, so this takes no more than a hundredth of the time.
pub async fn finish_erasures(database: &Sqlite, index: &Index) {
    loop {
        let began = Instant::now();
        let failure = "the database could not be rewritten after an erasure";
        let pause = match attempt(failure, purge(database, index)).await {
            Some(()) => FINISH_ERASURES_EVERY,
            None => PAUSE_AFTER_FAILED_REWRITE,
        };
        sleep(pause.max(began.elapsed() * 100)).await;
    }
}

/// Leaves nothing in the files of the erasures that the index has taken in.
pub async fn purge(database: &Sqlite, index: &Index) -> Result<(), BoxError> {
    let purged = index.purge(&Clock::system().deadline_in(PURGING_AT_A_TIME)).await;
    database.finish_erasures().await?;
    Ok(purged?)
}

/// A batch costs as much for one click on a link as for a thousand. So after a costly batch, this waits for more
/// clicks to gather, as long as visits keep coming. That also leaves the machine to the visitors during a burst.
async fn rest(Counted { links, is_behind }: Counted, log: &ClickLog) {
    let wanted = REST_PER_LINK.mul_f64(links as f64).min(LONGEST_REST);
    let end = Instant::now() + wanted.saturating_sub(log.backlog().0);
    if !is_behind {
        sleep(SHORTEST_REST).await;
    }
    while Instant::now() < end && log.was_written_within(SHORTEST_REST) {
        sleep(SHORTEST_REST).await;
    }
}

/// Logs `failure` if the work fails or panics.
async fn attempt<T>(failure: &str, work: impl Future<Output = Result<T, BoxError>>) -> Option<T> {
    let outcome = AssertUnwindSafe(work).catch_unwind().await;
    let outcome = outcome.unwrap_or_else(|_| Err("it panicked".into()));
    outcome
        .inspect_err(|error| tracing::error!(error = logs::with_causes(&**error), "{failure}"))
        .ok()
}
