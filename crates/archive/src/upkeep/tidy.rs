//! Scheduled work: deletes the days that have expired, and packs those that are over. In a folder, it packs today's
//! small files too.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Day, Deadline, Retention};

use crate::files::listing::{self, Listed, MAX_LISTED};
use crate::files::names;
use crate::{Archive, FOLDER, Result, Storage, delete_all};

/// Clicks that come later than this get a small pack of their own.
const PACKED_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// About 10,000 rows. A reader goes through a pack from its start for each page.
const MAX_PACKED_BYTES: u64 = 512 * 1024;

/// A smaller file takes as much of a disk all the same.
const DISK_BLOCK_BYTES: u64 = 4096;
const SMALL_FILES_FOR_A_PACK: usize = 100;
/// Counting may write a file again, to leave out a visitor who has just been erased.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_mins(2);

impl Archive {
    /// What is left at the deadline, or after a failure, is found again by the next run.
    ///
    /// S3's lifecycle rule alone would keep clicks too long, since it counts from when a file was last written.
    pub async fn tidy(
        &self,
        retention: Retention,
        now: Timestamp,
        deadline: &Deadline,
    ) -> Result<()> {
        let is_expired = |day: Date| retention.end(Day::utc(day).end) <= now;
        let is_over = |day: Date| now.duration_since(Day::utc(day).end) >= PACKED_AFTER;
        let mut offset = FOLDER.to_owned();
        while !deadline.has_passed() {
            let listed = self.list_after(&offset).await?;
            let mut days: Vec<_> = listed.chunk_by(|one, other| one.day == other.day).collect();
            // The listing may end in the middle of a day. That day is left for the next listing, so that
            // it needs only one pack.
            days.pop_if(|cut_off| listed.len() == MAX_LISTED && cut_off.len() < MAX_LISTED);
            for files in days {
                let day = files[0].day;
                let last = &files[files.len() - 1];
                offset = names::just_after(last.name());
                if is_expired(day) {
                    delete_all(
                        &*self.files,
                        files.iter().map(|each| each.name().clone()).collect(),
                    )
                    .await?;
                } else if is_over(day) {
                    self.pack_all(files.iter().filter(|each| !each.is_pack()).collect(), deadline)
                        .await?;
                    if last.is_pack() {
                        offset = names::just_after(names::day_folder(day));
                    }
                } else if let Storage::Folder(_) = self.storage {
                    self.pack_small(files, now, deadline).await?;
                }
                if !is_over(day) || deadline.has_passed() {
                    return Ok(());
                }
            }
            if listed.len() < MAX_LISTED {
                break;
            }
        }
        Ok(())
    }

    async fn pack_small(
        &self,
        files: &[Listed],
        now: Timestamp,
        deadline: &Deadline,
    ) -> Result<()> {
        let is_small = |each: &&Listed| {
            !each.is_pack()
                && each.file.size < DISK_BLOCK_BYTES
                && each.file.last_modified.timestamp() <= (now - SETTLED_AFTER).as_second()
        };
        let small: Vec<_> = files.iter().filter(is_small).collect();
        if small.len() < SMALL_FILES_FOR_A_PACK {
            return Ok(());
        }
        self.pack_all(small, deadline).await
    }

    async fn pack_all(&self, loose: Vec<&Listed>, deadline: &Deadline) -> Result<()> {
        let mut loose = loose.as_slice();
        while !loose.is_empty() && !deadline.has_passed() {
            let count = listing::fitting(loose.iter().map(|each| each.file.size), MAX_PACKED_BYTES);
            self.pack(loose.split_off(..count).unwrap_or_default()).await?;
        }
        Ok(())
    }
}
