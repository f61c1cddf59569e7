//! Searches, filters, sorts and counts links, exactly, without reading those that are not shown.
//!
//! It is an inverted index, kept as items in a table of its own, so it is the same on both platforms.
//!
//! - Each link has a number in its workspace, its *row*. Each *term*, such as a word or a tag, has the
//!   set of rows that it is true of. A filter is arithmetic on those sets, and a count is the size of one.
//! - Terms are written in *segments*, which never change. A newer segment overrides the rows that it
//!   *covers*, and small segments are merged into larger ones. A workspace's *manifest* lists them.
//! - The index is told only which links have changed, and reads them itself. Totals come with their revisions.
//!   So being told twice, or in the wrong order, does no harm.
//!
//! `docs/reference/storage.md` has the format.

mod check;
mod document;
mod manifest;
mod query;
mod segment;
mod view;
mod write;

use std::sync::Arc;

use linnet_domain::InvalidCursor;
use linnet_store::{Store, StoreError};
use tokio::sync::Mutex;

pub use document::record::{Totals, Usage};
pub use document::terms::Flag;
pub use query::export::Progress;
pub use query::filter::Filter;
pub use query::list::{DamagedLink, LinkQuery, Listed, Listing, Owner};
pub use query::sort::{Sort, SortKey};

use segment::storage::Blocks;

type Result<T, E = IndexError> = std::result::Result<T, E>;

/// Raise it when terms or blocks change. Every index is then built anew.
const FORMAT: u32 = 3;
const MAX_TRIES: usize = 8;

/// It is cheap to clone.
#[derive(Clone)]
pub struct Index {
    store: Store,
    blocks: Arc<Blocks>,
    /// Whether a job that this process does not know of has surely been cut off.
    is_sole_writer: bool,
    turns: Arc<Turns>,
}

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error(
        "the index of links is being built, as it is after an upgrade or a restore; links work meanwhile, and lists will shortly"
    )]
    Building,
    #[error("the index of links kept changing while it was in use")]
    Outdated,
    #[error(transparent)]
    Cursor(#[from] InvalidCursor),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Within a process, each of these happens once at a time.
#[derive(Default)]
struct Turns {
    changes: Mutex<()>,
    clicks: Mutex<()>,
    refresh: Mutex<()>,
    merge: Mutex<()>,
}

impl Index {
    pub fn new(store: Store) -> Self {
        let is_sole_writer = store.backend().change_log().is_some();
        let cache_megabytes = if is_sole_writer { 8 } else { 64 };
        let blocks = Arc::new(Blocks::new(store.clone(), cache_megabytes << 20));
        Self { store, blocks, is_sole_writer, turns: Arc::default() }
    }

    /// Takes over a job that is under way, without waiting for its lease to end.
    pub fn as_sole_writer(self) -> Self {
        Self { is_sole_writer: true, ..self }
    }
}

/// Begins again if a segment was merged away, or a job taken over, meanwhile.
async fn retrying<T, Work: Future<Output = Result<T>>>(work: impl Fn() -> Work) -> Result<T> {
    for _ in 1..MAX_TRIES {
        match work().await {
            Err(IndexError::Outdated) => {}
            outcome => return outcome,
        }
    }
    work().await
}

impl From<postcard::Error> for IndexError {
    fn from(error: postcard::Error) -> Self {
        StoreError::malformed(error).into()
    }
}

/// Property tests run the same cases every time, so a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
