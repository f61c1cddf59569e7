//! Scheduled work: deletes the days that have expired, and packs those that are over.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};
use linnet_domain::{Day, Deadline, Retention};

use crate::files::listing::{self, Listed, MAX_LISTED};
use crate::files::names;
use crate::{Archive, FOLDER, Result, delete_all};

/// Clicks that come later than this get a small pack of their own.
const PACKED_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// About 10,000 rows. A reader goes through a pack from its start for each page.
const MAX_PACKED_BYTES: u64 = 512 * 1024;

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
                    self.pack_all(
                        &files[..files.partition_point(|each| !each.is_pack())],
                        deadline,
                    )
                    .await?;
                    if last.is_pack() {
                        offset = names::just_after(names::day_folder(day));
                    }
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

    async fn pack_all(&self, mut loose: &[Listed], deadline: &Deadline) -> Result<()> {
        while !loose.is_empty() && !deadline.has_passed() {
            let count = listing::fitting(loose.iter().map(|each| each.file.size), MAX_PACKED_BYTES);
            self.pack(loose.split_off(..count).unwrap_or_default()).await?;
        }
        Ok(())
    }
}
