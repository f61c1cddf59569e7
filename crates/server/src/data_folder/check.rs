//! Reads all of a data folder, and says what is damaged.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use linnet_archive::{Archive, ArchiveFile};
use linnet_click_log::Segment;
use linnet_index::Index;
use linnet_runtime::logs;
use linnet_settings::variables;
use linnet_store::backend::{Item, Key, Table};
use linnet_store::{Store, check_item, is_link};
use linnet_store_sqlite::Snapshot;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::{DataFolder, FolderSnapshot, Result, unusable};

const FAULTS_LISTED: usize = 100;

#[derive(Default, Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub tally: Tally,
    pub fault_count: u64,
    /// The first ones.
    pub faults: Vec<Fault>,
}

/// How much has been gone through.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Tally {
    pub links: u64,
    /// Of all tables, links included.
    pub items: u64,
    pub archive_files: u64,
}

#[derive(Clone, Serialize)]
#[serde(transparent)]
pub struct Fault {
    text: String,
    /// Its table and, unless the whole file is concerned, its item.
    #[serde(skip)]
    pub(crate) place: Option<(Table, Option<Key>)>,
}

/// How a caller follows a long read.
pub struct Progress<'a> {
    /// It is called after each step, and may rest.
    pub report: &'a dyn Fn(Tally),
    /// Ends a step that cannot be awaited. The outcome then means nothing.
    pub stop: CancellationToken,
}

impl DataFolder {
    /// It fails only if the folder cannot be opened at all. Comparing the index with the links takes much memory,
    /// and keeps the server's logs from being folded meanwhile.
    pub async fn check(
        path: &Path,
        compares_index: bool,
        progress: &Progress<'_>,
    ) -> Result<Checked> {
        let FolderSnapshot { folder, tables, segments } = Self::snapshot(path)?;
        let tables = Arc::new(tables);
        let mut checked = Checked::default();
        if compares_index && tables.has_index() {
            checked.compare_index(&tables).await;
        }
        tables.thaw().map_err(unusable(path))?;
        checked.add_folder(&folder, &tables, progress).await?;
        for (segment, mut file) in segments {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(unusable(&segment.path))?;
            checked.add_segment(&segment, &bytes);
        }
        for table in Table::PRIMARY {
            checked.read_table(&tables, table, progress).await;
        }
        if tables.has_index() && checked.faults.iter().all(|fault| !fault.is_in_index()) {
            checked.add_structure(&tables, Table::Index, progress);
            checked.read_table(&tables, Table::Index, progress).await;
        }
        let archive = Archive::in_folder(path).map_err(unusable(path))?;
        let mut next = Some(None);
        while let Some(offset) = next {
            let (files, last) = archive.files_after(offset).await.map_err(unusable(path))?;
            checked.add_files(&files);
            progress.step(checked.tally).await;
            next = last.map(Some);
        }
        Ok(checked)
    }
}

impl Checked {
    /// All but the contents of its tables, its click log and its archive.
    pub async fn add_folder(
        &mut self,
        folder: &DataFolder,
        tables: &Snapshot,
        progress: &Progress<'_>,
    ) -> Result<()> {
        let path = folder.path();
        let given_secret = variables::HASHING_SECRET.optional().map_err(unusable(path))?;
        let secret = given_secret.map_or_else(|| folder.hashing_secret(), Ok);
        for error in [secret.err(), folder.root_key().err()].into_iter().flatten() {
            self.note(None, error);
        }
        for (file, commits) in tables.losses() {
            let file = file.display();
            self.note(None, format!("{file}-wal is damaged or missing, so {file} lacks {commits} of its last commits; start the server, which makes them again from their second copy"));
        }
        for table in Table::PRIMARY {
            self.add_structure(tables, table, progress);
            progress.step(self.tally).await;
        }
        let missing = async { Archive::in_folder(path)?.missing_files().await };
        for file in missing.await.map_err(unusable(path))? {
            self.note(None, format!("the archive file {file} is missing"));
        }
        Ok(())
    }

    pub fn add_segment(&mut self, segment: &Segment, contents: &[u8]) {
        if Segment::is_damaged(contents) {
            let file = segment.path.display();
            self.note(
                None,
                format!(
                    "{file} is damaged, so some of the clicks that wait in it will not be counted"
                ),
            );
        }
    }

    pub fn add_items(&mut self, table: Table, items: &[Item]) {
        self.tally.add_items(table, items);
        for item in items {
            if let Err(error) = check_item(table, item) {
                let fault = Fault::of_item(table, &item.key);
                self.note(fault.place, format!("{}: {}", fault.text, root_cause(&error)));
            }
        }
    }

    pub fn add_files(&mut self, files: &[ArchiveFile]) {
        self.tally.archive_files += files.len() as u64;
        for error in files.iter().filter_map(|file| file.check().err()) {
            self.note(None, logs::with_causes(&error));
        }
    }

    fn add_structure(&mut self, tables: &Snapshot, table: Table, progress: &Progress<'_>) {
        let stop = progress.stop.clone();
        if let Some(fault) = tables.fault_in_structure(table, move || stop.is_cancelled()) {
            self.note_file(tables, table, format!("is damaged: {fault}"));
        }
    }

    async fn compare_index(&mut self, tables: &Arc<Snapshot>) {
        let fault = match Index::new(Store::new(tables.clone())).count_differences().await {
            Ok(0) => return,
            Ok(links) => format!("is wrong about {links} of the links"),
            Err(error) => {
                format!("cannot be compared with the links ({})", logs::with_causes(&error))
            }
        };
        self.note_file(tables, Table::Index, fault);
    }

    async fn read_table(&mut self, tables: &Snapshot, table: Table, progress: &Progress<'_>) {
        let mut next = Some(None);
        while let Some(after) = next {
            let (items, last) = match tables.items(table, after) {
                Ok(page) => page,
                Err(error) => {
                    return self.note_file(
                        tables,
                        table,
                        format!("cannot be read to its end: {}", root_cause(&error)),
                    );
                }
            };
            if table != Table::Index {
                self.add_items(table, &items);
            } else if items.iter().any(Item::is_damaged) {
                return self.note_file(tables, table, "is damaged".to_owned());
            }
            progress.step(self.tally).await;
            next = last.map(Some);
        }
    }

    fn note_file(&mut self, tables: &Snapshot, table: Table, fault: String) {
        let advice = match table {
            Table::Index => "; stop the server and delete that file, and it is built anew",
            _ => "",
        };
        self.note(Some((table, None)), format!("{} {fault}{advice}", tables.file(table).display()));
    }

    fn note(&mut self, place: Option<(Table, Option<Key>)>, text: impl ToString) {
        self.fault_count += 1;
        if self.faults.len() < FAULTS_LISTED {
            self.faults.push(Fault { text: text.to_string(), place });
        }
    }
}

impl Tally {
    pub fn add_items(&mut self, table: Table, items: &[Item]) {
        self.items += items.len() as u64;
        self.links += items.iter().filter(|item| is_link(table, &item.key)).count() as u64;
    }
}

impl Fault {
    pub(crate) fn of_item(table: Table, key: &Key) -> Self {
        Self {
            text: format!("in the {table} table, {key} is damaged"),
            place: Some((table, Some(key.clone()))),
        }
    }

    pub(crate) fn is_in_index(&self) -> bool {
        matches!(self.place, Some((Table::Index, _)))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Progress<'_> {
    /// The work can be dropped here.
    pub async fn step(&self, tally: Tally) {
        (self.report)(tally);
        tokio::task::yield_now().await;
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}
