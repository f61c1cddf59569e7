//! Reads all of a data folder, and says what is damaged.

use std::path::Path;
use std::sync::Arc;

use linnet_archive::{Archive, ArchiveFile};
use linnet_index::Index;
use linnet_runtime::logs;
use linnet_server::{DataFolder, FolderSnapshot};
use linnet_settings::variables;
use linnet_store::backend::{Item, Table};
use linnet_store::{Store, check_item};
use linnet_store_sqlite::{Snapshot, Sqlite};
use serde::Serialize;

use crate::{Result, Tally};

const FAULTS_LISTED: usize = 100;

#[derive(Default, Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub tally: Tally,
    pub fault_count: u64,
    /// The first ones.
    pub faults: Vec<String>,
}

/// It fails only if the folder cannot be opened at all.
pub async fn check(path: &Path, report: &dyn Fn(Tally)) -> Result<Checked> {
    let FolderSnapshot { folder, tables, .. } = DataFolder::snapshot(path)?;
    let mut checked = Checked::default();
    checked.add_folder(&folder, &tables)?;
    for table in Table::PRIMARY {
        if let Err(error) = checked.read_table(&tables, table, report) {
            checked.note(format!(
                "the {table} table cannot be read to its end: {}",
                logs::with_causes(&error)
            ));
        }
    }
    checked.compare_index(path, tables).await;

    let archive = Archive::in_folder(path)?;
    let mut next = Some(None);
    while let Some(offset) = next {
        let (files, last) = archive.files_after(offset).await?;
        checked.add_files(&files);
        report(checked.tally);
        next = last.map(Some);
    }
    Ok(checked)
}

impl Checked {
    pub(crate) fn add_folder(&mut self, folder: &DataFolder, tables: &Snapshot) -> Result<()> {
        if let (None, Err(error)) = (variables::HASHING_SECRET.optional()?, folder.hashing_secret())
        {
            self.note(error.to_string());
        }
        if let Err(error) = folder.root_key() {
            self.note(error.to_string());
        }
        for (file, fault) in tables.faults() {
            self.note(format!("{} is damaged: {}", file.display(), fault.replace('\n', " ")));
        }
        Ok(())
    }

    pub(crate) fn add_items(&mut self, table: Table, items: &[Item]) {
        self.tally.add_items(table, items);
        for item in items {
            if let Err(error) = check_item(table, item) {
                self.note(format!(
                    "in the {table} table, {}: {}",
                    item.key,
                    logs::with_causes(&error)
                ));
            }
        }
    }

    pub(crate) fn add_files(&mut self, files: &[ArchiveFile]) {
        self.tally.archive_files += files.len() as u64;
        for error in files.iter().filter_map(|file| file.check().err()) {
            self.note(logs::with_causes(&error));
        }
    }

    async fn compare_index(&mut self, folder: &Path, tables: Snapshot) {
        if !tables.has_index() {
            return;
        }
        let fault = match Index::new(Store::new(Arc::new(tables))).count_differences().await {
            Ok(0) => return,
            Ok(links) => format!("is wrong about {links} of the links"),
            Err(error) => {
                format!("cannot be compared with the links ({})", logs::with_causes(&error))
            }
        };
        let file = Sqlite::index_file(folder);
        self.note(format!(
            "{} {fault}; stop the server and delete that file, and it is built anew",
            file.display()
        ));
    }

    fn read_table(
        &mut self,
        tables: &Snapshot,
        table: Table,
        report: &dyn Fn(Tally),
    ) -> Result<()> {
        let mut next = Some(None);
        while let Some(after) = next {
            let (items, last) = tables.items(table, after)?;
            self.add_items(table, &items);
            report(self.tally);
            next = last.map(Some);
        }
        Ok(())
    }

    fn note(&mut self, fault: String) {
        self.fault_count += 1;
        if self.faults.len() < FAULTS_LISTED {
            self.faults.push(fault);
        }
    }
}
