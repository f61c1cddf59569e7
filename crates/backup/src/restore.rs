//! Puts a backup into an empty folder or stack. One that broke off can be run again.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use linnet_aggregator::Aggregator;
use linnet_archive::Archive;
use linnet_click_log::ClickLog;
use linnet_domain::{Clock, Secret, SecretKind, VisitorHasher};
use linnet_runtime::Metrics;
use linnet_server::{Counter, DataFolder, Tally};
use linnet_store::{Store, pause_restored_webhook};
use serde::Serialize;

use crate::error::{unreadable, unwritable};
use crate::file::{BackupReader, Head, Record};
use crate::stack::Stack;
use crate::{BackupError, Place, Result};

#[derive(Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub tally: Tally,
    pub backed_up_at: Timestamp,
    pub paused_webhooks: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RestoredWebhooks {
    /// The original may still be running, and its receivers must not hear of what is done to a copy.
    Paused,
    AsTheyWere,
}

/// `report` is told of the progress.
pub async fn restore(
    input: &Path,
    place: &Place,
    webhooks: RestoredWebhooks,
    report: &dyn Fn(Tally),
) -> Result<Restored> {
    let (file, Head { hashing_secret, root_key_hash, made_at, .. }) = BackupReader::open(input)?;
    let secret = hashing_secret.map_or_else(
        || Secret::random(&mut rand::rng(), SecretKind::Hashing),
        |text| Secret::offered(&text),
    );
    let (tally, paused_webhooks) = match place {
        Place::Folder(path) => {
            let root_key =
                root_key_hash.map(|text| text.parse()).transpose().map_err(unreadable(input))?;
            let (folder, database) = DataFolder::begin_restore(path)?;
            let database = Arc::new(database);
            let store = Store::new(database.clone());
            let archive = Archive::in_folder(folder.path())?;
            let filled = fill(file, store, archive, &secret, webhooks, report).await?;
            root_key.into_iter().try_for_each(|hash| folder.set_root_key(hash))?;
            folder.finish_restore(&database, &secret, made_at).await?;
            filled
        }
        // A stack keeps its own root key, since Secrets Manager needs the key and not its hash.
        Place::Stack(name) => {
            let Stack { tables, archive, .. } = Stack::find(name).await?;
            let store = Store::new(tables);
            if !store.begin_restore(&file.hash).await? {
                return Err(BackupError::StackNotEmpty(name.clone()));
            }
            store.replace_hashing_secret(&secret).await?;
            let filled = fill(file, store.clone(), archive, &secret, webhooks, report).await?;
            store.finish_restore().await?;
            filled
        }
    };
    Ok(Restored { tally, backed_up_at: made_at, paused_webhooks })
}

/// Also returns how many webhooks it paused.
async fn fill(
    mut file: BackupReader,
    store: Store,
    archive: Archive,
    secret: &Secret,
    webhooks: RestoredWebhooks,
    report: &dyn Fn(Tally),
) -> Result<(Tally, u64)> {
    let mut paused = 0;
    let waiting = tempfile::tempdir().map_err(unwritable(&std::env::temp_dir()))?;
    let mut tally = Tally::default();
    loop {
        match file.next_record()? {
            Record::Items(table, mut items) => {
                for item in items.iter_mut().filter(|_| webhooks == RestoredWebhooks::Paused) {
                    paused += u64::from(pause_restored_webhook(table, item)?);
                }
                tally.add_items(table, &items);
                if let Some(key) = store.restore_items(table, items).await?.pop() {
                    return Err(BackupError::Taken(key));
                }
            }
            Record::ArchiveFiles(files) => {
                tally.archive_files += files.len() as u64;
                archive.put_files(files).await?;
            }
            Record::WaitingClicks(name, bytes) => {
                let path = waiting.path().join(Path::new(&name).file_name().unwrap_or_default());
                fs::write(&path, bytes).map_err(unwritable(&path))?;
            }
            Record::End => break,
        }
        report(tally);
    }

    let log = ClickLog::open(waiting.path(), VisitorHasher::new(secret))
        .map_err(unreadable(waiting.path()))?;
    let aggregator =
        Aggregator { store, archive, metrics: Metrics::logged(), clock: Clock::system() };
    let counter = Counter { log: Arc::new(log), aggregator };
    while counter.count_batch().await.map_err(BackupError::Counting)?.is_behind {}
    Ok((tally, paused))
}
