//! The two places where Linnet runs, and running a test in both.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use linnet_emulator::Emulator;
use linnet_service::Platform;
use linnet_store::Backend;
use linnet_store::backend::{Condition, Item, Table};
use linnet_store_sqlite::Sqlite;

/// On AWS, tests have the SDK in front of the emulator.
pub enum Database {
    Emulator(Emulator),
    Sqlite(Arc<Sqlite>),
}

/// `#[apply(on_both_platforms)]` makes two tests of a function that takes a [`Platform`].
macro_rules! on_both_platforms {
    ($(#[$attribute:meta])* async fn $name:ident($platform:ident: $type:ty $(,)?) $body:block) => {
        async fn $name($platform: $type) $body

        mod $name {
            #[tokio::test]
            $(#[$attribute])*
            async fn on_aws() {
                super::$name($crate::support::Platform::Aws).await;
            }

            #[tokio::test]
            $(#[$attribute])*
            async fn on_one_machine() {
                super::$name($crate::support::Platform::Machine).await;
            }
        }
    };
}
pub(crate) use on_both_platforms;

impl Database {
    pub async fn new(platform: Platform, folder: &Path) -> Self {
        if platform == Platform::Machine {
            return Self::Sqlite(Arc::new(Sqlite::create(folder).unwrap()));
        }
        let emulator = Emulator::in_memory().unwrap();
        Emulator::backend(&emulator.sdk()).create_tables().await.unwrap();
        Self::Emulator(emulator)
    }

    /// On AWS, it is a copy of every item.
    pub async fn holding(platform: Platform, folder: &Path, sqlite: Sqlite) -> Self {
        if platform == Platform::Machine {
            return Self::Sqlite(Arc::new(sqlite));
        }
        let copy = Self::new(platform, folder).await;
        for table in [Table::Links, Table::Summaries, Table::Limits] {
            let items = all_items(&sqlite, table).await;
            linnet_store::put_all(&*copy.backend(), table, items, || Condition::Always)
                .await
                .unwrap();
        }
        copy
    }

    pub fn backend(&self) -> Arc<dyn Backend> {
        match self {
            Self::Emulator(emulator) => Arc::new(Emulator::backend(&emulator.sdk())),
            Self::Sqlite(sqlite) => sqlite.clone(),
        }
    }

    /// Deletes the items whose TTL has passed by the real time, and returns how many.
    pub async fn sweep(&self) -> usize {
        match self {
            Self::Emulator(emulator) => emulator.sweep_ttl().await.unwrap(),
            Self::Sqlite(sqlite) => sqlite.sweep(Timestamp::now()).await.unwrap(),
        }
    }
}

/// In the order of their keys.
pub async fn all_items(backend: &dyn Backend, table: Table) -> Vec<Item> {
    let (mut items, mut after) = backend.scan(table, None).await.unwrap();
    while after.is_some() {
        let page;
        (page, after) = backend.scan(table, after).await.unwrap();
        items.extend(page);
    }
    items.sort_by(|one, other| one.key.cmp(&other.key));
    items
}
