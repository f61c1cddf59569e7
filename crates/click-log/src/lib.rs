//! The click source on one machine: clicks wait in a log on the disk until they are counted.
//!
//! A click takes three steps, and the caller sets their pace:
//!
//! 1. [`ClickLog::record`] puts it in memory, which is all that a visitor waits for.
//! 2. [`ClickLog::write`] appends it to the open segment, with no address, user agent or referring
//!    page. From here it outlasts the process.
//! 3. [`ClickLog::seal`] syncs that segment and opens the next. From here it outlasts the power.
//!
//! Only a sealed segment is counted, so it is the same record, under the same number, on any replay.

mod frame;
mod segment;
mod waiting;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, mem};

use linnet_clicks::{ClickReader, Miss};
use linnet_domain::{Answer, CountryLookup, LogLine, VisitorHasher};

pub use frame::Visits;
pub use segment::Segment;

use segment::OpenSegment;
use waiting::Waiting;

/// About 15 million clicks. While counting is that far behind, new ones are dropped.
const MAX_BACKLOG_BYTES: u64 = 1024 * 1024 * 1024;

pub struct ClickLog {
    folder: PathBuf,
    countries: Option<CountryLookup>,
    waiting: Mutex<Waiting>,
    /// A write swaps its empty list for the one above.
    writer: Mutex<(Waiting, ClickReader)>,
    open: Mutex<OpenSegment>,
    /// Oldest first.
    sealed: Mutex<Vec<Segment>>,
    /// These two can be read while a seal waits for the disk.
    sealed_bytes: AtomicU64,
    oldest_sealed_at: Mutex<Option<Instant>>,
    written_at: Mutex<Option<Instant>>,
    dropped: Mutex<Option<Dropped>>,
}

/// Clicks that never reached the log, and why the last of them did not.
pub struct Dropped {
    pub clicks: u64,
    pub cause: io::Error,
}

impl ClickLog {
    /// Makes the folder if need be. Whatever the last run left in it is sealed.
    pub fn open(folder: &Path, hasher: VisitorHasher) -> io::Result<Self> {
        linnet_clicks::load_bot_list();
        fs::create_dir_all(folder)?;
        let sealed = Segment::recover(folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            countries: None,
            writer: Mutex::new((Waiting::default(), ClickReader::new(hasher))),
            waiting: Mutex::default(),
            open: Mutex::new(OpenSegment::create(folder, sealed.last())?),
            sealed_bytes: sealed.iter().map(|segment| segment.bytes).sum::<u64>().into(),
            oldest_sealed_at: Mutex::new(sealed.first().map(|oldest| oldest.sealed_at)),
            sealed: Mutex::new(sealed),
            written_at: Mutex::default(),
            dropped: Mutex::default(),
        })
    }

    /// Clicks without a country get one as they are written, so that no visitor waits for the look-up.
    pub fn with_countries(self, countries: Option<CountryLookup>) -> Self {
        Self { countries, ..self }
    }

    pub fn record(&self, answer: Answer<'_>, line: &LogLine<'_>) {
        match answer {
            Answer::Link(link) => {
                if !lock(&self.waiting).push(link, line) {
                    self.note_dropped(1, io::Error::other("the disk is too slow"));
                }
            }
            Answer::NoLink(domain) => {
                if let Some(miss) = Miss::read(line, domain) {
                    lock(&self.waiting).push_miss(miss);
                }
            }
        }
    }

    pub fn write(&self) {
        // Held from the start, so that no seal can come between taking the clicks and writing them.
        let mut open = lock(&self.open);
        let (taken, reader) = &mut *lock(&self.writer);
        mem::swap(taken, &mut *lock(&self.waiting));
        let visits = taken.drain(reader, self.countries.as_ref());
        if visits == Visits::default() {
            return;
        }
        *lock(&self.written_at) = Some(Instant::now());
        let backlog = self.sealed_bytes.load(Ordering::Relaxed) + open.segment.bytes;
        let written = if backlog < MAX_BACKLOG_BYTES {
            frame::encode(&visits).and_then(|frame| open.append(&frame))
        } else {
            Err(io::Error::other("counting is too far behind"))
        };
        written.unwrap_or_else(|cause| self.note_dropped(visits.clicks.len() as u64, cause));
    }

    /// Does nothing while the open segment is empty. Writes go on while this waits for the disk.
    pub fn seal(&self) -> io::Result<()> {
        let mut sealed = lock(&self.sealed);
        let current = lock(&self.open).segment.clone();
        if current.bytes == 0 {
            return Ok(());
        }
        let next = OpenSegment::create(&self.folder, Some(&current))?;
        let full = mem::replace(&mut *lock(&self.open), next);
        let synced = full.sync();
        self.sealed_bytes.fetch_add(full.segment.bytes, Ordering::Relaxed);
        sealed.push(Segment { sealed_at: Instant::now(), ..full.segment });
        *lock(&self.oldest_sealed_at) = sealed.first().map(|oldest| oldest.sealed_at);
        synced
    }

    /// Oldest first.
    pub fn sealed(&self) -> Vec<Segment> {
        lock(&self.sealed).clone()
    }

    /// Deletes the oldest segments, once they are counted.
    pub fn remove_oldest(&self, count: usize) -> io::Result<()> {
        let mut sealed = lock(&self.sealed);
        let counted: Vec<_> = sealed.drain(..count).collect();
        *lock(&self.oldest_sealed_at) = sealed.first().map(|oldest| oldest.sealed_at);
        drop(sealed);
        let bytes = counted.iter().map(|segment| segment.bytes).sum();
        self.sealed_bytes.fetch_sub(bytes, Ordering::Relaxed);
        counted.iter().try_for_each(Segment::remove)
    }

    /// How long the oldest sealed segment has waited to be counted, and the size of them all.
    pub fn backlog(&self) -> (Duration, u64) {
        let longest_wait = lock(&self.oldest_sealed_at).map(|time| time.elapsed());
        (longest_wait.unwrap_or_default(), self.sealed_bytes.load(Ordering::Relaxed))
    }

    /// What has been written since the last seal.
    pub fn open_bytes(&self) -> u64 {
        lock(&self.open).segment.bytes
    }

    pub fn was_written_within(&self, time: Duration) -> bool {
        lock(&self.written_at).is_some_and(|last| last.elapsed() < time)
    }

    /// What was dropped since this was last asked.
    pub fn take_dropped(&self) -> Option<Dropped> {
        lock(&self.dropped).take()
    }

    fn note_dropped(&self, clicks: u64, cause: io::Error) {
        let mut dropped = lock(&self.dropped);
        let earlier = dropped.take().map_or(0, |dropped| dropped.clicks);
        *dropped = Some(Dropped { clicks: earlier + clicks, cause });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
