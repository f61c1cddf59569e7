//! The two places where Linnet runs, and running a test in both.

use std::path::Path;
use std::sync::Arc;

use linnet_engines::Engines;
use linnet_server::{BackendKind, Database};
use linnet_store::Backend;
use linnet_store::backend::{Item, Table};
use linnet_store_sqlite::Sqlite;

#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    /// The SDK, in front of the embedded DynamoDB and Kinesis.
    Aws,
    /// SQLite and the click log.
    Machine,
}

/// `#[apply(in_both_homes)]` makes two tests of a function that takes a [`Home`].
macro_rules! in_both_homes {
    ($(#[$attribute:meta])* async fn $name:ident($home:ident: $type:ty $(,)?) $body:block) => {
        async fn $name($home: $type) $body

        mod $name {
            #[tokio::test]
            $(#[$attribute])*
            async fn on_aws() {
                super::$name($crate::support::Home::Aws).await;
            }

            #[tokio::test]
            $(#[$attribute])*
            async fn on_one_machine() {
                super::$name($crate::support::Home::Machine).await;
            }
        }
    };
}
pub(crate) use in_both_homes;

impl Home {
    pub fn backend_kind(self) -> BackendKind {
        match self {
            Self::Aws => BackendKind::Engines,
            Self::Machine => BackendKind::Sqlite,
        }
    }

    pub async fn new_database(self, folder: &Path) -> Database {
        if self == Self::Machine {
            return Database::Sqlite(Arc::new(Sqlite::create(folder).unwrap()));
        }
        let engines = Engines::in_memory().unwrap();
        Engines::backend(&engines.sdk()).create_tables().await.unwrap();
        Database::Engines(engines)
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
