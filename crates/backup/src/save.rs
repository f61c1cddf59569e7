//! Writes a backup.

use std::io::Read;
use std::path::Path;

use jiff::Timestamp;
use linnet_archive::{Archive, ArchiveFile, RowId};
use linnet_click_log::Segment;
use linnet_domain::{Secret, SecretHash, Sequence};
use linnet_server::{Checked, DataFolder, FolderSnapshot, Progress};
use linnet_settings::variables;
use linnet_store::backend::{Item, Key, Table};
use linnet_store::{StoreError, is_backed_up};

use crate::error::unreadable;
use crate::file::{BackupWriter, Head, Record};
use crate::stack::Stack;
use crate::{BackupError, Place, Result};

/// Allows for the coarse clock by which files are dated.
const MARGIN_SECONDS: i64 = 5;

/// What a backup does when it meets damage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnDamage {
    Stop,
    /// It takes the damage along, and so may replace no earlier backup.
    Copy,
}

struct Saving<'a> {
    file: BackupWriter,
    checked: Checked,
    on_damage: OnDamage,
    progress: &'a Progress<'a>,
}

/// It checks what it reads, as [`DataFolder::check`] does.
pub async fn back_up(
    place: &Place,
    output: &Path,
    on_damage: OnDamage,
    progress: &Progress<'_>,
) -> Result<Checked> {
    let saving = match place {
        Place::Folder(path) => save_folder(path, output, on_damage, progress).await?,
        Place::Stack(name) => {
            let stack = Stack::find(name).await?;
            let secret = stack.hashing_secret().await?;
            let root_key = Some(stack.root_key().await?.hash());
            let mut saving = Saving::begin(output, secret, root_key, on_damage, progress)?;
            saving.add_tables(async |table, after| stack.tables.scan(table, after).await).await?;
            saving.add_archive(&stack.archive, Some).await?;
            saving
        }
    };
    if saving.checked.fault_count > 0 && output.metadata().is_ok_and(|file| file.len() > 0) {
        return Err(BackupError::WouldReplace(output.to_owned()));
    }
    saving.file.finish()?;
    Ok(saving.checked)
}

/// The backup includes the click log, some of which is counted already. A restore counts all of it again,
/// and the summaries' marks keep a click from being counted twice.
async fn save_folder<'a>(
    path: &Path,
    output: &Path,
    on_damage: OnDamage,
    progress: &'a Progress<'a>,
) -> Result<Saving<'a>> {
    let began = Timestamp::now().as_second() - MARGIN_SECONDS;
    let FolderSnapshot { folder, tables, segments } = DataFolder::snapshot(path)?;
    // Never write inside the data folder. A backup may replace an empty file, and there that could be the
    // lock or the click log.
    if let (Ok(file), Ok(inside)) = (output.canonicalize(), path.canonicalize())
        && file.starts_with(inside)
        && file.metadata().is_ok_and(|file| file.len() == 0)
    {
        return Err(BackupError::InTheWay(output.to_owned()));
    }
    // As for the server, these variables take the place of the folder's files.
    let hashing_secret = folder.hashing_secret_in_use(variables::HASHING_SECRET.optional()?)?;
    let root_key = variables::ADMIN_KEY
        .optional()?
        .map_or_else(|| folder.root_key(), |key| Ok(Some(key.hash())))?;
    let mut saving = Saving::begin(output, Some(hashing_secret), root_key, on_damage, progress)?;
    saving.checked.add_folder(&folder, &tables, progress).await?;
    saving.stop_at_damage()?;

    let newest = segments
        .last()
        .map(|(Segment { stream, number, .. }, _)| (stream.clone(), Sequence::from(*number)));
    for (segment, mut file) in segments {
        let name = segment.path.file_name().unwrap_or_default().display().to_string();
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(unreadable(&segment.path))?;
        saving.checked.add_segment(&segment, &bytes);
        saving.add(&Record::WaitingClicks(name, bytes)).await?;
    }
    saving.add_tables(async move |table, after| tables.items(table, after)).await?;

    // The archive has grown since the snapshot. Its later rows are left out, because no summary in the
    // backup has counted them.
    let is_earlier = |row: &RowId| {
        newest.as_ref().is_none_or(|(stream, number)| row.stream != *stream || row.record < *number)
    };
    let as_it_was = |file: ArchiveFile| {
        if file.written_at < began { Some(file) } else { file.with_only(is_earlier) }
    };
    saving.add_archive(&Archive::in_folder(path)?, as_it_was).await?;
    Ok(saving)
}

impl<'a> Saving<'a> {
    fn begin(
        output: &Path,
        hashing_secret: Option<Secret>,
        root_key: Option<SecretHash>,
        on_damage: OnDamage,
        progress: &'a Progress<'a>,
    ) -> Result<Self> {
        let head = Head {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            made_at: Timestamp::now(),
            hashing_secret: hashing_secret.map(|secret| secret.reveal().to_owned()),
            root_key_hash: root_key.map(|hash| hash.to_string()),
        };
        Ok(Self {
            file: BackupWriter::begin(output, &head)?,
            checked: Checked::default(),
            on_damage,
            progress,
        })
    }

    async fn add_tables(
        &mut self,
        scan: impl AsyncFn(Table, Option<Key>) -> Result<(Vec<Item>, Option<Key>), StoreError>,
    ) -> Result<()> {
        for table in Table::PRIMARY {
            let mut next = Some(None);
            while let Some(after) = next {
                let (mut items, last) = scan(table, after).await?;
                items.retain(|item| is_backed_up(table, &item.key));
                self.checked.add_items(table, &items);
                self.add(&Record::Items(table, items)).await?;
                next = last.map(Some);
            }
        }
        Ok(())
    }

    async fn add_archive(
        &mut self,
        archive: &Archive,
        adjust: impl Fn(ArchiveFile) -> Option<ArchiveFile>,
    ) -> Result<()> {
        let mut next = Some(None);
        while let Some(offset) = next {
            let (files, last) = archive.files_after(offset).await?;
            let files: Vec<_> = files.into_iter().filter_map(&adjust).collect();
            self.checked.add_files(&files);
            self.add(&Record::ArchiveFiles(files)).await?;
            next = last.map(Some);
        }
        Ok(())
    }

    async fn add(&mut self, record: &Record) -> Result<()> {
        self.stop_at_damage()?;
        self.progress.step(self.checked.tally).await;
        self.file.add(record)
    }

    fn stop_at_damage(&self) -> Result<()> {
        match self.checked.faults.first() {
            Some(fault) if self.on_damage == OnDamage::Stop => {
                Err(BackupError::Damaged(fault.to_string()))
            }
            _ => Ok(()),
        }
    }
}
