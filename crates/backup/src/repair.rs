//! Mends a data folder with what it still has, and with a backup if there is one. All that is whole stays, so
//! unlike a restore, it loses nothing that is newer than the backup.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use linnet_archive::{Archive, ArchiveFile};
use linnet_domain::Secret;
use linnet_server::{DataFolder, Salvaged};
use linnet_store::backend::{Change, Condition, Item, Key, Table};
use linnet_store::{Backend, Write, check_item, holds_an_address};
use linnet_store_sqlite::Sqlite;
use serde::Serialize;

use crate::Result;
use crate::error::unwritable;
use crate::file::{BackupReader, Record};

#[derive(Default, Serialize)]
pub struct Repaired {
    /// What is now as the backup has it.
    pub restored: Vec<String>,
    /// What could not be had, and is gone.
    pub dropped: Vec<String>,
    /// What could not be had, and goes on holding its address.
    pub still_damaged: Vec<String>,
    /// The tables from which items may be gone without a trace.
    pub incomplete: Vec<Table>,
    /// The folder that has the replaced files as they were.
    pub old_files: PathBuf,
}

/// What is still to be mended.
struct Wants {
    items: Vec<(Table, BTreeSet<Key>)>,
    files: BTreeSet<String>,
}

pub async fn repair(path: &Path, backup: Option<&Path>) -> Result<Repaired> {
    let backup = backup.map(BackupReader::open).transpose()?;
    let Salvaged { folder, database, aside, incomplete } = DataFolder::salvage(path)?;
    let archive = Archive::in_folder(folder.path())?;
    let mut wants = Wants::find(&database, &archive).await?;
    for file in wants.files.iter().map(|name| folder.path().join(name)).filter(|file| file.exists())
    {
        let kept = aside.join(file.strip_prefix(folder.path()).unwrap_or(&file));
        let keep = kept
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::hard_link(&file, &kept));
        keep.map_err(unwritable(&kept))?;
    }
    let mut repaired = Repaired { incomplete, old_files: aside, ..Repaired::default() };
    if let Some((mut backup, head)) = backup {
        if let (Err(_), Some(secret)) = (folder.hashing_secret(), head.hashing_secret) {
            folder.save_hashing_secret(&Secret::offered(&secret))?;
            repaired.restored.push("the hashing secret".to_owned());
        }
        loop {
            match backup.next_record()? {
                Record::Items(table, items) => {
                    repaired.restore_items(&database, &mut wants, table, items).await?
                }
                Record::ArchiveFiles(files) => {
                    repaired.restore_files(&archive, &mut wants, files).await?
                }
                Record::WaitingClicks(..) => {}
                Record::End => break,
            }
        }
    }
    repaired.give_up(&database, &archive, wants).await?;
    database.close().await?;
    folder.remove_index()?;
    Ok(repaired)
}

impl Wants {
    async fn find(database: &Sqlite, archive: &Archive) -> Result<Self> {
        let mut wants =
            Self { items: Vec::new(), files: BTreeSet::from_iter(archive.missing_files().await?) };
        for table in Table::PRIMARY {
            let mut keys = BTreeSet::new();
            let mut next = Some(None);
            while let Some(after) = next {
                let (items, last) = database.scan(table, after).await?;
                keys.extend(
                    items.into_iter().filter(|item| is_damaged(table, item)).map(|item| item.key),
                );
                next = last.map(Some);
            }
            wants.items.push((table, keys));
        }
        let mut next = Some(None);
        while let Some(offset) = next {
            let (files, last) = archive.files_after(offset).await?;
            wants.files.extend(
                files.into_iter().filter(|file| file.check().is_err()).map(|file| file.name),
            );
            next = last.map(Some);
        }
        Ok(wants)
    }
}

impl Repaired {
    async fn restore_items(
        &mut self,
        database: &Sqlite,
        wants: &mut Wants,
        table: Table,
        items: Vec<Item>,
    ) -> Result<()> {
        let (_, wanted) = &mut wants.items[table as usize];
        let mut puts = Vec::new();
        for item in items {
            if wanted.contains(&item.key) && !is_damaged(table, &item) {
                wanted.remove(&item.key);
                puts.push(Change::put(item));
            // A member, a session or a webhook may have been deleted on purpose.
            } else if self.incomplete.contains(&table)
                && (table != Table::Links || holds_an_address(table, &item.key))
            {
                puts.push(Change::Put(item, Condition::Absent));
            }
        }
        let names: Vec<_> = puts.iter().map(|put| name_of(table, put.key())).collect();
        let writes = database.commit_each(table, puts).await?;
        self.restored.extend(
            names
                .into_iter()
                .zip(writes)
                .filter(|(_, write)| *write == Write::Done)
                .map(|(name, _)| name),
        );
        Ok(())
    }

    async fn restore_files(
        &mut self,
        archive: &Archive,
        wants: &mut Wants,
        mut files: Vec<ArchiveFile>,
    ) -> Result<()> {
        files.retain(|file| wants.files.contains(&file.name) && file.check().is_ok());
        for file in &files {
            self.restored.extend(wants.files.take(&file.name));
        }
        Ok(archive.put_files(files).await?)
    }

    async fn give_up(&mut self, database: &Sqlite, archive: &Archive, wants: Wants) -> Result<()> {
        for (table, keys) in wants.items {
            let (held, dropped): (Vec<_>, Vec<_>) =
                keys.into_iter().partition(|key| holds_an_address(table, key));
            self.still_damaged.extend(held.iter().map(|key| name_of(table, key)));
            self.dropped.extend(dropped.iter().map(|key| name_of(table, key)));
            database.commit_each(table, dropped.into_iter().map(Change::delete).collect()).await?;
        }
        for file in wants.files {
            archive.forget_file(&file).await?;
            self.dropped.push(file);
        }
        Ok(())
    }
}

/// An item of a newer Linnet is not.
fn is_damaged(table: Table, item: &Item) -> bool {
    matches!(check_item(table, item), Err(linnet_store::StoreError::Malformed(_)))
}

fn name_of(table: Table, key: &Key) -> String {
    format!("{key} in the {table} table")
}
