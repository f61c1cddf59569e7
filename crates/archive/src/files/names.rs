//! Files' names. They say which rows a file can hold, so that a reader fetches only what it needs.

use std::io;

use jiff::civil::Date;
use linnet_domain::{Sequence, ShardId, StreamId};
use object_store::path::Path;
use sha2::{Digest, Sha256};

use crate::files::place::Place;
use crate::{ArchiveError, Result, RowId, damaged};

pub const FOLDER: &str = "clicks";
const SUFFIX: &str = ".parquet";
/// Of the files that earlier releases wrote.
const OLD_SUFFIX: &str = ".jsonl.gz";
/// The name of a day's folder of packs. It sorts after the folders of the hours, so a listing that misses
/// a file because it has just been packed still finds the pack.
const PACKS: &str = "packed";
/// Begins a pack's *level*. That is higher than the levels of the packs that it was made from, for the same reason.
const LEVEL: char = 'l';

/// The rows that a file can hold.
pub struct Extent {
    pub first: Place,
    /// Known for a pack.
    pub last: Option<Place>,
}

/// The name includes the number of rows. Otherwise a delayed write from a smaller, earlier try could
/// replace a fuller file.
pub fn loose(first: &Place, rows: usize) -> Path {
    format!("{}-{rows}{SUFFIX}", loose_stem(first)).into()
}

/// Sorts right before the names of the loose files that begin there.
pub fn loose_stem(first: &Place) -> String {
    format!("{}/{:02}/{}", day_folder(first.day), first.hour, record_name(&first.id))
}

/// Only the same contents get the same name, so no pack replaces another that has other rows.
pub fn pack(level: u32, first: &Place, last: &Place, rows: usize, contents: &[u8]) -> Path {
    let [from, to] = [first, last].map(|end| format!("{:02}-{}", end.hour, record_name(&end.id)));
    let hash = hex::encode(&Sha256::digest(contents)[..8]);
    format!("{}/{LEVEL}{level:05}_{from}_{to}_{hash}-{rows}{SUFFIX}", packs_folder(first.day))
        .into()
}

pub fn level(name: &Path) -> u32 {
    let level = || name.filename()?.strip_prefix(LEVEL)?.split('_').next()?.parse().ok();
    level().unwrap_or(0)
}

/// The most that the file has. The name of an old pack does not say.
pub fn rows(name: &Path) -> Option<usize> {
    stem(name.as_ref())?
        .rsplit('-')
        .next()?
        .parse()
        .ok()
        .filter(|_| !is_old(name) || !is_pack(name))
}

/// `None` for a file that is not the archive's.
pub fn stem(name: &str) -> Option<&str> {
    name.strip_suffix(SUFFIX).or(name.strip_suffix(OLD_SUFFIX))
}

pub fn is_old(name: &Path) -> bool {
    name.as_ref().ends_with(OLD_SUFFIX)
}

pub fn packs_folder(day: Date) -> Path {
    Path::from(day_folder(day)).join(PACKS)
}

pub fn day_folder(day: Date) -> String {
    format!("{FOLDER}/day={day}")
}

/// Of a day's folder, or of anything in it.
pub fn day_of(name: &str) -> Option<Date> {
    name.split('/').nth(1)?.strip_prefix("day=")?.parse().ok()
}

pub fn is_pack(name: &Path) -> bool {
    name.as_ref().split('/').nth(2) == Some(PACKS)
}

pub fn extent(name: &Path) -> Result<Extent> {
    let of_pack = || {
        let day = day_of(name.as_ref())?;
        let ends = name.filename()?.split('_').skip_while(|part| part.starts_with(LEVEL));
        let mut ends = ends.map(|end| parse_place(day, end, '-'));
        let first = ends.next()??;
        let mut last = ends.next()??;
        last.id.line = usize::MAX;
        Some(Extent { first, last: Some(last) })
    };
    let of_loose = || Some(Extent { first: start_of_loose(name.as_ref())?, last: None });
    if is_pack(name) { of_pack() } else { of_loose() }.ok_or_else(|| foreign(name))
}

pub fn foreign(name: impl AsRef<str>) -> ArchiveError {
    damaged(name)(io::Error::other("Linnet gives no file such a name"))
}

/// Takes a name or a stem.
pub fn start_of_loose(name: &str) -> Option<Place> {
    parse_place(day_of(name)?, name.splitn(3, '/').nth(2)?, '/')
}

fn record_name(id: &RowId) -> String {
    format!("{}-{:012}-{}", id.stream, id.shard.0, id.record.sortable())
}

fn parse_place(day: Date, text: &str, after_hour: char) -> Option<Place> {
    let (hour, record) = text.split_once(after_hour)?;
    let mut parts = record.split('-');
    let stream = StreamId::from_stored(parts.next()?);
    let shard = ShardId(parts.next()?.parse().ok()?);
    let id = RowId { stream, shard, record: Sequence::from_sortable(parts.next()?)?, line: 0 };
    Some(Place { day, hour: hour.parse().ok().filter(|hour| (0..24).contains(hour))?, id })
}
