//! The backup file: a line that names the format, gzipped MessagePack records, and a SHA-256 of both.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use jiff::Timestamp;
use linnet_archive::ArchiveFile;
use linnet_store::backend::{Item, Table};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::error::{unreadable, unwritable};
use crate::{BackupError, Result};

const FIRST_LINE: &[u8] = b"linnet backup 1\n";
/// What every format's first line begins with.
const NAME: &[u8] = b"linnet backup ";
const HASH_BYTES: u64 = 32;

#[derive(Serialize, Deserialize)]
pub struct Head {
    pub version: String,
    pub made_at: Timestamp,
    pub hashing_secret: Option<String>,
    pub root_key_hash: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    Items(Table, Vec<Item>),
    ArchiveFiles(Vec<ArchiveFile>),
    /// A segment of the click log, by its file's name.
    WaitingClicks(String, #[serde(with = "serde_bytes")] Vec<u8>),
    End,
}

/// Writes beside the file, which it replaces only once it is whole.
pub struct BackupWriter {
    path: PathBuf,
    output: BufWriter<GzEncoder<NamedTempFile>>,
}

pub struct BackupReader {
    path: PathBuf,
    input: BufReader<GzDecoder<File>>,
    /// Tells this backup from every other.
    pub hash: String,
}

impl BackupWriter {
    pub fn begin(path: &Path, head: &Head) -> Result<Self> {
        let is_replaceable = || {
            File::open(path)
                .and_then(|file| first_line(&file))
                .is_ok_and(|line| line.starts_with(NAME) || line.is_empty())
        };
        if path.exists() && !(path.is_file() && is_replaceable()) {
            return Err(BackupError::InTheWay(path.to_owned()));
        }
        let mut draft = new_draft(path).map_err(unwritable(path))?;
        draft.write_all(FIRST_LINE).map_err(unwritable(path))?;
        let output =
            BufWriter::with_capacity(64 * 1024, GzEncoder::new(draft, Compression::new(2)));
        let mut writer = Self { path: path.to_owned(), output };
        writer.write(head)?;
        Ok(writer)
    }

    pub fn add(&mut self, record: &Record) -> Result<()> {
        self.write(record)
    }

    pub fn finish(mut self) -> Result<()> {
        self.write(&Record::End)?;
        let Self { path, output } = self;
        let finish = || {
            let mut draft = output.into_inner()?.finish()?;
            let length = draft.stream_position()?;
            // It is read back, so the hash is of what the file has.
            let hash = hash_of(draft.as_file(), length)?;
            draft.write_all(&hash)?;
            draft.as_file().sync_all()?;
            draft.persist(&path)?;
            File::open(folder_of(&path))?.sync_all()
        };
        finish().map_err(unwritable(&path))
    }

    fn write(&mut self, value: &impl Serialize) -> Result<()> {
        let bytes = rmp_serde::to_vec_named(value).map_err(io::Error::other);
        bytes.and_then(|bytes| self.output.write_all(&bytes)).map_err(unwritable(&self.path))
    }
}

impl BackupReader {
    /// Goes through the whole file first, so that nothing of a damaged one is used.
    pub fn open(path: &Path) -> Result<(Self, Head)> {
        let mut file = File::open(path).map_err(unreadable(path))?;
        let line = first_line(&file).map_err(unreadable(path))?;
        if !line.starts_with(NAME) {
            return Err(BackupError::Foreign(path.to_owned()));
        }
        let mut read_hashes = || {
            let length = file.metadata()?.len().saturating_sub(HASH_BYTES);
            let found = hash_of(&file, length)?;
            let mut stated = Vec::new();
            file.read_to_end(&mut stated)?;
            file.seek(io::SeekFrom::Start(FIRST_LINE.len() as u64))?;
            Ok::<_, io::Error>((found, stated))
        };
        let (found, stated) = read_hashes().map_err(unreadable(path))?;
        if found != stated {
            return Err(BackupError::Altered(path.to_owned()));
        } else if line != FIRST_LINE {
            return Err(BackupError::Newer(path.to_owned()));
        }
        let mut input = BufReader::new(GzDecoder::new(file));
        let head = rmp_serde::from_read(&mut input).map_err(unreadable(path))?;
        Ok((Self { path: path.to_owned(), input, hash: hex::encode(found) }, head))
    }

    pub fn next_record(&mut self) -> Result<Record> {
        rmp_serde::from_read(&mut self.input).map_err(unreadable(&self.path))
    }
}

/// It first removes the drafts of this file that interrupted backups have left.
fn new_draft(path: &Path) -> io::Result<NamedTempFile> {
    let prefix = format!("{}.unfinished-", path.file_name().unwrap_or_default().display());
    for entry in fs::read_dir(folder_of(path))? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            fs::remove_file(entry.path())?;
        }
    }
    NamedTempFile::with_prefix_in(prefix, folder_of(path))
}

fn first_line(file: &File) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    file.take(FIRST_LINE.len() as u64).read_to_end(&mut line)?;
    Ok(line)
}

/// Of the file's beginning. It leaves the file's position where that ends.
fn hash_of(mut file: &File, length: u64) -> io::Result<Vec<u8>> {
    file.rewind()?;
    let mut hash = Sha256::new();
    let mut part = file.take(length);
    let mut buffer = vec![0; 256 * 1024];
    while let read @ 1.. = part.read(&mut buffer)? {
        hash.update(&buffer[..read]);
    }
    Ok(hash.finalize().to_vec())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
