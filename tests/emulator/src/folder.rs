//! Fills the tables from a data folder, which is far quicker than making its links again.

use std::path::Path;
use std::sync::Arc;

use axum::BoxError;
use linnet_store::backend::{Change, Table};
use linnet_store::{Backend, Store, Write};
use linnet_store_sqlite::Sqlite;
use serde_json::json;

use crate::{Emulator, LINKS_TABLE};

const ITEMS_A_COMMIT: usize = 100;

impl Emulator {
    /// Its index of links comes too, so the stream is off meanwhile.
    pub async fn copy_folder(&self, folder: &Path) -> Result<(), BoxError> {
        let (from, to) = (Sqlite::open(folder)?, Self::backend(&self.sdk()));
        self.set_stream(false).await?;
        for table in Table::PRIMARY.into_iter().chain([Table::Index]) {
            let mut after = None;
            loop {
                let (items, next) = from.scan(table, after).await?;
                for some in items.chunks(ITEMS_A_COMMIT) {
                    to.commit(table, some.iter().cloned().map(Change::put).collect()).await?;
                }
                after = next;
                if after.is_none() {
                    break;
                }
            }
        }
        from.close().await?;
        self.set_stream(true).await?;

        let identity = to.index_identity();
        let store = Store::new(Arc::new(to));
        let mut build = store.index_build().await?;
        build.source = build.source.replace(&from.index_identity(), &identity);
        let is_saved = store.save_index_build(&mut build).await? == Write::Done;
        is_saved.then_some(()).ok_or_else(|| "the tables are in use".into())
    }

    async fn set_stream(&self, is_on: bool) -> Result<(), BoxError> {
        let view = is_on.then_some("NEW_AND_OLD_IMAGES");
        let stream = json!({"StreamEnabled": is_on, "StreamViewType": view});
        let request = json!({"TableName": LINKS_TABLE, "StreamSpecification": stream});
        self.ask("UpdateTable", request).await.map(drop)
    }
}
