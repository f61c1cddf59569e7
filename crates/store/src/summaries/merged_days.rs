//! Merging the shards of a closed day into one summary.
//!
//! One commit adds some shards to the merged summary, records their marks, and deletes them. A click that comes
//! later starts its shard's summary afresh from those marks, and says which merge it `follows`. A summary that
//! follows an earlier one is outdated: a reader got it just before the merge, or a timed-out write landed after.

use std::collections::{BTreeMap, HashMap};

use futures_util::TryStreamExt;
use linnet_domain::{Period, ShardId, Summary, SummaryKey};
use serde::{Deserialize, Serialize};

use super::merge_notes::NotedDay;
use super::summary_item;
use crate::backend::{Change, Condition, Item, Key, Read, SortKeys, Table};
use crate::{Result, Store, StoreError, Write};

/// Stands in the place of the shard, and sorts after every number.
const MERGED: &str = "merged";
/// Merging a smaller day would cost more than it could save.
const MIN_BYTES: usize = 8 * 1024;
/// Keeps a commit near what a DynamoDB partition takes in a second.
const SHARDS_IN_A_COMMIT: usize = 25;

/// Reports need no marks, and those of 300 shards are larger than the summary. So they are an item of their own.
#[derive(Default, Serialize, Deserialize)]
struct MarksItem {
    shards: BTreeMap<String, MergedShard>,
}

#[derive(Serialize, Deserialize)]
struct MergedShard {
    rev: u64,
    marks: Vec<String>,
}

impl Store {
    /// `merge` adds summaries up. `Lost` means that a shard changed meanwhile, and some are left.
    pub async fn merge_day(
        &self,
        NotedDay { partition, period }: &NotedDay,
        merge: impl Fn(Vec<Summary>) -> Result<Summary>,
    ) -> Result<Write> {
        let prefix = format!("{period}#");
        let pages = self.pages(partition, SortKeys::Prefix(&prefix), Read::Consistent);
        let mut items = pages.try_concat().await?;
        let past_visits = ShardId::PAST_VISITS.0.to_string();
        items.retain(|item| {
            let (its_period, shard) = summary_item::split(&item.key);
            its_period == period && shard != past_visits
        });
        let key = Key::new(partition, prefix + MERGED);
        let marks_key = marks_key(partition, period);
        let mut whole = items.pop_if(|item| item.key == key);
        let is_small = items.len() < 2
            || items.iter().map(|item| item.packed.len()).sum::<usize>() < MIN_BYTES;
        if items.is_empty() || (whole.is_none() && is_small) {
            return Ok(Write::Done);
        }
        // A change of zone may have cut the day short after some shards were written.
        let mut day = summary_item::day(&items[0])?;
        for item in items.iter().chain(&whole) {
            day.end = day.end.min(summary_item::day(item)?.end);
        }

        let marks = self.backend.get(Table::Summaries, marks_key.clone(), Read::Consistent).await?;
        let mut marks: MarksItem = marks.map(|item| item.decode()).transpose()?.unwrap_or_default();
        for shards in items.chunks(SHARDS_IN_A_COMMIT) {
            let so_far = whole.as_ref().map(summary_item::decode).transpose()?.unwrap_or_default();
            let revision = so_far.revision;
            let mut parts = vec![so_far];
            let mut changes = Vec::new();
            for item in shards {
                let part = summary_item::decode(item)?;
                changes.push(Change::Delete(item.key.clone(), Condition::unchanged(part.revision)));
                if marks.take_over(summary_item::split(&item.key).1, &part) {
                    parts.push(part);
                }
            }
            let summary = Summary { revision, ..merge(parts)? };
            let revisions = marks.revisions();
            let item =
                summary_item::encode(key.clone(), Period::Day(day), summary, Some(&revisions))?;
            changes.push(Change::Put(whole.insert(item).clone(), Condition::unchanged(revision)));
            changes.push(Change::put(Item::new(marks_key.clone(), &marks)?));
            if self.commit_summaries(changes).await? == Write::Lost {
                return Ok(Write::Lost);
            }
        }
        Ok(Write::Done)
    }
}

impl MarksItem {
    /// Returns false, and changes nothing, if the part is outdated.
    fn take_over(&mut self, shard: &str, part: &Summary) -> bool {
        let is_current = self.shards.get(shard).is_none_or(|merged| merged.rev <= part.follows);
        if is_current {
            let marks = summary_item::encode_marks(&part.marks);
            self.shards.insert(shard.to_owned(), MergedShard { rev: part.revision, marks });
        }
        is_current
    }

    /// `SHARD:REVISION` for each. It is one text, so that a report which has no use for it need not parse it.
    fn revisions(&self) -> String {
        let each = self.shards.iter().map(|(shard, merged)| format!("{shard}:{}", merged.rev));
        each.into_iter().collect::<Vec<_>>().join(" ")
    }
}

pub fn marks_key_of(key: &SummaryKey) -> Key {
    let NotedDay { partition, period } = key.into();
    marks_key(&partition, &period)
}

/// What a shard counts on from. Damaged marks must not block it; they are reported when the day is next merged.
pub fn after_merge(marks: &Item, shard: ShardId) -> Result<Summary> {
    let read = || {
        let merged = marks.decode::<MarksItem>()?.shards.remove(&shard.0.to_string());
        let Some(MergedShard { rev, marks }) = merged else { return Ok(Summary::default()) };
        Ok(Summary {
            follows: rev,
            marks: summary_item::decode_marks(&marks)?,
            ..Summary::default()
        })
    };
    match read() {
        Err(StoreError::Malformed(_)) => Ok(Summary::default()),
        other => other,
    }
}

/// Takes all the items of some days of one partition.
pub fn without_outdated(mut items: Vec<Item>) -> Result<Vec<Item>> {
    if items.len() == 1 {
        return Ok(items);
    }
    let mut merged_at = HashMap::new();
    for whole in items.iter().filter(|item| summary_item::split(&item.key).1 == MERGED) {
        let period = summary_item::split(&whole.key).0;
        let revisions = whole.text("shards");
        for (shard, revision) in
            revisions.iter().flat_map(|all| all.split(' ')).filter_map(|one| one.split_once(':'))
        {
            let revision: u64 = revision.parse().map_err(StoreError::malformed)?;
            merged_at.insert(format!("{period}#{shard}"), revision);
        }
    }
    let follows = |item: &Item| item.attribute("follows").and_then(|rev| rev.as_u64()).unwrap_or(0);
    items.retain(|item| merged_at.get(&item.key.sort).is_none_or(|&rev| rev <= follows(item)));
    Ok(items)
}

fn marks_key(partition: &str, period: &str) -> Key {
    Key::new(partition, format!("marks#{period}"))
}
