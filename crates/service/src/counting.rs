//! Waiting for the clicks that have not been counted yet.

use futures_util::future::BoxFuture;

use crate::{Links, Service};

/// Waits a few seconds at most, and tells whether every click made before the call is counted.
pub type CatchUp = Box<dyn Fn() -> BoxFuture<'static, bool> + Send + Sync>;

impl Service {
    /// Only one machine can tell how far counting has come.
    pub fn watch_counting(&self, catch_up: CatchUp) {
        self.links().catch_up.get_or_init(|| catch_up);
    }
}

impl Links {
    /// False if counting is known to be behind.
    pub(crate) async fn wait_for_counting(&self) -> bool {
        match self.catch_up.get() {
            Some(catch_up) => catch_up().await,
            None => true,
        }
    }
}
