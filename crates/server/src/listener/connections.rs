//! The open connections. When there is no room for another, the quietest make way.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tokio::task::{AbortHandle, Id, JoinError, JoinSet};

const MAX_CONNECTIONS: u64 = 4_096;
/// For the databases, the click log and the archive.
const SPARE_FILES: u64 = 128;

pub struct Connections {
    tasks: JoinSet<()>,
    open: HashMap<Id, Arc<Activity>>,
    limit: usize,
    epoch: Instant,
}

/// When a connection was opened, or last began a request.
pub struct Activity {
    epoch: Instant,
    microseconds: AtomicU64,
    task: OnceLock<AbortHandle>,
}

impl Activity {
    pub fn note(&self) {
        self.microseconds.store(self.epoch.elapsed().as_micros() as u64, Ordering::Relaxed);
    }

    pub fn last(&self) -> u64 {
        self.microseconds.load(Ordering::Relaxed)
    }

    pub fn is_open(&self) -> bool {
        self.task.get().is_none_or(|task| !task.is_finished())
    }

    pub fn close(&self) {
        self.task.get().into_iter().for_each(AbortHandle::abort);
    }
}

impl Connections {
    pub fn new() -> Self {
        let wanted = MAX_CONNECTIONS + SPARE_FILES;
        let files = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted).min(wanted);
        let limit = files.saturating_sub(SPARE_FILES).max(files / 2) as usize;
        Self { tasks: JoinSet::new(), open: HashMap::new(), limit, epoch: Instant::now() }
    }

    pub async fn add<Task>(&mut self, serve: impl FnOnce(Arc<Activity>) -> Task)
    where
        Task: Future<Output = ()> + Send + 'static,
    {
        while let Some(ended) = self.tasks.try_join_next_with_id() {
            self.forget(ended);
        }
        if self.open.len() >= self.limit {
            self.close_quietest().await;
        }
        let activity = Arc::new(Activity {
            epoch: self.epoch,
            microseconds: AtomicU64::new(0),
            task: OnceLock::new(),
        });
        activity.note();
        let task = self.tasks.spawn(serve(activity.clone()));
        self.open.insert(activity.task.get_or_init(|| task).id(), activity);
    }

    pub async fn close_all(mut self) {
        self.tasks.shutdown().await;
    }

    /// A sixteenth at a time, so that a flood of connections does not cost a sort for each.
    async fn close_quietest(&mut self) {
        let mut open: Vec<_> = self.open.values().collect();
        open.sort_by_cached_key(|activity| activity.last());
        let closed = open.len().div_ceil(16);
        open[..closed].iter().for_each(|activity| activity.close());
        for _ in 0..closed {
            let Some(ended) = self.tasks.join_next_with_id().await else { return };
            self.forget(ended);
        }
    }

    fn forget(&mut self, ended: Result<(Id, ()), JoinError>) {
        self.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}
