//! Holds a batch's visits to unknown codes until they are written to the summaries.

use foldhash::HashMap;

use linnet_clicks::{DamagedSketch, Miss};
use linnet_domain::{Code, Day, Period, Sequence, ShardId, StreamId, Subject, Summary, SummaryKey};

use crate::summaries::Update;

/// About 2 MB.
const MAX_HELD: usize = 20_000;

/// Each summary's codes with their records, in the stream's order.
#[derive(Default)]
pub struct PendingMisses(HashMap<SummaryKey, Vec<(Sequence, Code)>>);

impl PendingMisses {
    pub fn add(&mut self, shard: ShardId, record: &Sequence, Miss { at, domain, code }: Miss) {
        let period = Period::Day(Day::quarter_hour(at));
        let key = SummaryKey { subject: Subject::Misses(domain), period, shard };
        self.0.entry(key).or_default().push((record.clone(), code));
    }

    pub fn is_full(&self) -> bool {
        self.0.values().map(Vec::len).sum::<usize>() >= MAX_HELD
    }

    pub fn into_updates(self) -> impl Iterator<Item = impl Update> {
        self.0.into_iter().map(|(key, codes)| MissesUpdate { key, codes })
    }
}

struct MissesUpdate {
    key: SummaryKey,
    codes: Vec<(Sequence, Code)>,
}

impl Update for MissesUpdate {
    fn key(&self) -> &SummaryKey {
        &self.key
    }

    fn fold(
        &self,
        summary: &mut Summary,
        stream: &StreamId,
    ) -> Result<Option<&Sequence>, DamagedSketch> {
        let covered =
            self.codes.partition_point(|(record, _)| summary.marks.covers(stream, record));
        let new = &self.codes[covered..];
        linnet_clicks::fold_misses(summary, new.iter().map(|(_, code)| code))?;
        Ok(new.last().map(|(record, _)| record))
    }
}
