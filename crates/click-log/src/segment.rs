//! The log's files, named `STREAM-NUMBER.clicks`.
//!
//! The newest is made before the one before it is sealed, and is never deleted while it is the newest.
//! So the folder always says which stream it is, and which numbers have been used.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use jiff::Timestamp;
use linnet_domain::StreamId;

use crate::frame::{self, Visits};

const SUFFIX: &str = ".clicks";

/// One record of the stream.
#[derive(Clone)]
pub struct Segment {
    pub stream: StreamId,
    pub number: u64,
    pub path: PathBuf,
    pub(crate) bytes: u64,
    /// When it began to wait for counting.
    pub(crate) sealed_at: Instant,
}

pub struct OpenSegment {
    pub segment: Segment,
    file: File,
}

impl Segment {
    /// The segments of earlier runs, synced, and oldest first.
    pub(crate) fn recover(folder: &Path) -> io::Result<Vec<Self>> {
        let segments = Self::all_in(folder)?;
        segments.iter().try_for_each(|segment| File::open(&segment.path)?.sync_data())?;
        Ok(segments)
    }

    /// Oldest first. If a server is running, the last is still being written.
    pub fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let mut segments = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let Some((stream, number)) = parse_name(&path) else { continue };
            let bytes = match path.metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                file => file?.len(),
            };
            segments.push(Self { stream, number, path, bytes, sealed_at: Instant::now() });
        }
        segments.sort_by_key(|segment| segment.number);
        Ok(segments)
    }

    /// The visits of its whole frames, and whether any other is damaged.
    pub fn read(&self) -> io::Result<(Visits, bool)> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        Ok(frame::decode_all(&bytes))
    }

    pub fn is_damaged(contents: &[u8]) -> bool {
        frame::decode_all(contents).1
    }

    pub(crate) fn remove(&self) -> io::Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }
}

impl OpenSegment {
    /// A segment's number is at least the present time in milliseconds. So even a log that is restored
    /// from an old backup goes on with numbers that no summary has counted.
    pub fn create(folder: &Path, after: Option<&Segment>) -> io::Result<Self> {
        let new_stream = || StreamId::from_stored(format!("{:016x}", rand::random::<u64>()));
        let stream = after.map_or_else(new_stream, |last| last.stream.clone());
        let now = Timestamp::now().as_millisecond().try_into().unwrap_or(0);
        let number = after.map_or(0, |last| last.number + 1).max(now);
        let path = folder.join(format!("{stream}-{number}{SUFFIX}"));
        let file = File::create(&path)?;
        File::open(folder)?.sync_all()?;
        Ok(Self {
            segment: Segment { stream, number, path, bytes: 0, sealed_at: Instant::now() },
            file,
        })
    }

    /// What a failed write leaves is overwritten by the next, so it hides no later frame.
    pub fn append(&mut self, frame: &[u8]) -> io::Result<()> {
        self.file.write_all_at(frame, self.segment.bytes)?;
        self.segment.bytes += frame.len() as u64;
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }
}

fn parse_name(path: &Path) -> Option<(StreamId, u64)> {
    let (stream, number) = path.file_name()?.to_str()?.strip_suffix(SUFFIX)?.split_once('-')?;
    let is_stream = stream.len() == 16 && stream.bytes().all(|byte| byte.is_ascii_hexdigit());
    Some((is_stream.then(|| StreamId::from_stored(stream))?, number.parse().ok()?))
}
