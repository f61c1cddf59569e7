//! Removes one address's rows.

use std::collections::BTreeSet;
use std::io;

use futures_util::future::ready;
use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{AddressHash, Cursor, Deadline, InvalidCursor};
use object_store::path::Path;

use crate::files::listing::Listed;
use crate::files::{file, names};
use crate::{Archive, CONCURRENCY, FOLDER, Result, RowId};

/// How far an erasure has come: the files whose names sort after this are left.
pub struct ErasedUpTo(String);

pub struct Erased {
    pub clicks: BTreeSet<RowId>,
    pub next: Option<ErasedUpTo>,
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
        let is_done = loop {
            let files = up_to_first_loose_day(self.list_after(&offset).await?);
            if files.is_empty() {
                break true;
            }
            let rewrites = stream::iter(0..files.len())
                .take_while(|&index| ready(index == 0 || !deadline.has_passed()))
                .map(|index| self.erase_from(files[index].name(), &address));
            let ids: Vec<_> = rewrites.buffered(CONCURRENCY).try_collect().await?;
            offset = names::just_after(files[ids.len() - 1].name());
            removed.extend(ids.into_iter().flatten());
            if deadline.has_passed() {
                break false;
            }
        };
        Ok(Erased { clicks: removed, next: (!is_done).then_some(ErasedUpTo(offset)) })
    }

    async fn erase_from(&self, name: &Path, address: &str) -> Result<Vec<RowId>> {
        while let Some(found) = self.fetch(name).await? {
            let is_placeholder = names::is_pack(name) && file::lines(&found.bytes).next().is_none();
            let (bytes, removed) = if is_placeholder {
                // This is the placeholder of a pack that is being written, and may hold the address.
                // Changing its version makes that write fail.
                let comment = found.version.as_deref().unwrap_or_default();
                (file::empty(comment).map_err(file::damaged(name))?, Vec::new())
            } else {
                let rewritten = without(address, &found.bytes).map_err(file::damaged(name))?;
                let Some(rewritten) = rewritten else { break };
                rewritten
            };
            if self.replace(name, bytes, found.version).await? {
                return Ok(removed);
            }
        }
        Ok(Vec::new())
    }
}

/// A day's packs must be listed after its loose files have been rewritten. Only then does the listing
/// have every pack that may have been made from them before.
fn up_to_first_loose_day(mut files: Vec<Listed>) -> Vec<Listed> {
    if let Some(first) = files.iter().position(|each| !each.is_pack()) {
        let day = files[first].day;
        let loose = files[first..].iter().take_while(|each| each.day == day && !each.is_pack());
        files.truncate(first + loose.count());
    }
    files
}

/// The new contents and the rows that are left out. `None` if there are no such rows.
fn without(address: &str, contents: &[u8]) -> io::Result<Option<(Vec<u8>, Vec<RowId>)>> {
    let mut kept = Vec::new();
    let mut removed = Vec::new();
    for line in file::lines(contents) {
        let line = line?;
        // Only lines that might match are worth parsing.
        let row = line.contains(address).then(|| file::parse(&line)).transpose()?;
        match row.filter(|row| row.address_hash.as_deref() == Some(address)) {
            Some(row) => removed.push(row.id),
            None => kept.push(line),
        }
    }
    if removed.is_empty() {
        return Ok(None);
    }
    Ok(Some((file::of_lines(&kept)?, removed)))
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
