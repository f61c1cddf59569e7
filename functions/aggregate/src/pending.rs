//! A batch's clicks on their way into the summaries.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::civil::Date;
use linnet_clicks::Click;
use linnet_domain::{Link, Marks, Period, Sequence, ShardId, StreamId, Subject, SummaryKey};

/// The finder holds one copy of each link, so its place in memory names it.
#[derive(Default)]
pub struct Pending<'a>(HashMap<(usize, Date), Run<'a>>);

/// One link's clicks on one day, in the stream's order.
pub struct Run<'a> {
    pub link: Arc<Link>,
    clicks: Vec<Click>,
    /// Each record that has some of the clicks, with the index of its first.
    records: Vec<(&'a Sequence, usize)>,
}

impl<'a> Pending<'a> {
    pub fn add(&mut self, record: &'a Sequence, link: Arc<Link>, click: Click) {
        let run = (self.0.entry((Arc::as_ptr(&link).addr(), click.traits.date)))
            .or_insert_with(|| Run { link, clicks: Vec::new(), records: Vec::new() });
        if run.records.last().is_none_or(|&(last, _)| last != record) {
            run.records.push((record, run.clicks.len()));
        }
        run.clicks.push(click);
    }

    /// Each summary that any click belongs in, with those clicks.
    pub fn by_summary(&self, shard: ShardId) -> Vec<(SummaryKey, Vec<&Run<'a>>)> {
        let mut summaries: HashMap<_, Vec<_>> = HashMap::default();
        for (&(_, date), run) in &self.0 {
            let (link, day) = (&run.link, Period::Day(date));
            let own = [day, Period::AllTime].map(|period| (Subject::Link(link.id.clone()), period));
            let shared = link.workspace.iter().flat_map(|workspace| {
                let tags = link.tags.iter().map(|tag| Subject::Tag(workspace.clone(), tag.clone()));
                tags.chain([Subject::Workspace(workspace.clone())]).map(|subject| (subject, day))
            });
            for (subject, period) in own.into_iter().chain(shared) {
                summaries.entry(SummaryKey { subject, period, shard }).or_default().push(run);
            }
        }
        summaries.into_iter().collect()
    }
}

impl Run<'_> {
    /// The clicks that a summary with these marks lacks, and the last record among them.
    pub fn beyond(&self, marks: &Marks, stream: &StreamId) -> Option<(&[Click], &Sequence)> {
        let new = &self.records
            [self.records.partition_point(|(record, _)| marks.covers(stream, record))..];
        Some((&self.clicks[new.first()?.1..], new.last()?.0))
    }
}
