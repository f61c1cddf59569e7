//! Removes one address's rows.

use std::collections::{BTreeSet, HashSet};
use std::io;

use bytes::Bytes;
use futures_util::future::ready;
use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::civil::Date;
use linnet_domain::{AddressHash, Cursor, Deadline, InvalidCursor};

use crate::files::listing::{self, Listed, MAX_LISTED};
use crate::files::names;
use crate::files::versions::Fetched;
use crate::format::{self, Column, FileWriter};
use crate::{Archive, CONCURRENCY, FOLDER, Result, RowId, blocking, unless_damaged};

/// They take about four times as much once they are decoded.
const BYTES_AT_ONCE: u64 = 16 * 1024 * 1024;

/// How far an erasure has come: the files whose names sort after this are left.
pub struct ErasedUpTo(String);

pub struct Erased {
    pub clicks: BTreeSet<RowId>,
    pub next: Option<ErasedUpTo>,
    /// The files that could not be searched.
    pub damaged: BTreeSet<String>,
}

impl Archive {
    /// Goes through the files in order, until the deadline. A call that failed can be repeated.
    pub async fn erase(
        &self,
        address: AddressHash,
        ErasedUpTo(mut offset): ErasedUpTo,
        deadline: &Deadline,
    ) -> Result<Erased> {
        let _turn = self.take_turn().await;
        // A click that is in two files counts once.
        let address = address.to_string();
        let mut removed = BTreeSet::new();
        let mut damaged = BTreeSet::new();
        let mut clean = HashSet::new();
        let mut has_moved = false;
        loop {
            // A pack may have been made from a file just before that was rewritten. It sorts after the file, and is in
            // the next listing. So only that listing can move the offset.
            let mut files = self.list_after(&offset).await?;
            let is_last = files.len() < MAX_LISTED;
            if let Some(last) = files.iter().take_while(|each| clean.contains(&each.name)).last() {
                (offset, has_moved) = (last.name.to_string(), true);
            }
            files.retain(|each| !clean.contains(&each.name));
            if files.is_empty() && is_last {
                return Ok(Erased { clicks: removed, next: None, damaged });
            } else if has_moved && deadline.has_passed() {
                return Ok(Erased { clicks: removed, next: Some(ErasedUpTo(offset)), damaged });
            }
            let largest = files.iter().map(|each| each.size).max().unwrap_or(0);
            let at_once =
                listing::fitting(std::iter::repeat_n(largest, CONCURRENCY), BYTES_AT_ONCE);
            let rewrites = stream::iter(0..files.len())
                .take_while(|&index| ready(index == 0 || !deadline.has_passed()))
                .map(|index| self.erase_from(&files[index], &address));
            let outcomes = rewrites.buffered(at_once).map(|ids| unless_damaged(ids, &mut damaged));
            let ids: Vec<_> = outcomes.try_collect().await?;
            clean.extend(files.into_iter().take(ids.len()).map(|each| each.name));
            removed.extend(ids.into_iter().flatten().flatten());
        }
    }

    async fn erase_from(&self, listed: &Listed, address: &str) -> Result<Vec<RowId>> {
        while let Some(Fetched { part, version }) = self.fetch(&listed.name).await? {
            let (day, address) = (listed.day, address.to_owned());
            let salt = listed.is_pack().then(|| version.clone().unwrap_or_default());
            let rewrite = move || without(&address, day, part.bytes, salt);
            let Some((bytes, removed)) = blocking(&listed.name, rewrite).await? else { break };
            if self.replace(&listed.name, bytes, version).await? {
                return Ok(removed);
            }
        }
        Ok(Vec::new())
    }
}

/// The new contents and the rows that are left out. `None` if the file can stay as it is.
///
/// An empty pack is the placeholder of one that is being written, and may hold the address. With the `salt`, its
/// version changes, which makes that write fail.
fn without(
    address: &str,
    day: Date,
    contents: Bytes,
    salt: Option<String>,
) -> io::Result<Option<(Vec<u8>, Vec<RowId>)>> {
    let blocks = format::read_all(day, contents)?;
    if let Some(salt) = salt.filter(|_| blocks.is_empty()) {
        return Ok(Some((FileWriter::empty(&salt)?, Vec::new())));
    }
    if !blocks
        .iter()
        .flat_map(|block| block.texts(Column::AddressHash))
        .any(|each| each == Some(address))
    {
        return Ok(None);
    }
    let mut removed = Vec::new();
    let (bytes, _) = format::retain(&blocks, |row| {
        let is_theirs = row.address_hash.as_deref() == Some(address);
        removed.extend(is_theirs.then(|| row.id.clone()));
        !is_theirs
    })?;
    Ok(Some((bytes, removed)))
}

impl Default for ErasedUpTo {
    fn default() -> Self {
        Self(FOLDER.to_owned())
    }
}

impl From<ErasedUpTo> for Cursor {
    fn from(ErasedUpTo(offset): ErasedUpTo) -> Self {
        Self(offset)
    }
}

impl TryFrom<Cursor> for ErasedUpTo {
    type Error = InvalidCursor;

    fn try_from(Cursor(name): Cursor) -> Result<Self, InvalidCursor> {
        names::day_of(&name).map(|_| Self(name)).ok_or(InvalidCursor)
    }
}
