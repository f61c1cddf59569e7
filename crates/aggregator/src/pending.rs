//! Holds a batch's clicks until they are written to the summaries.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use linnet_clicks::{Click, ClickedLink, DamagedSketch, Foldable, Traits};
use linnet_domain::{
    Day, Period, Sequence, ShardId, StreamId, Subject, Summary, SummaryKey, VisitorId,
};

use linnet_store::ChangedLink;

use crate::summaries::Update;

const MAX_BYTES: usize = 8 * 1024 * 1024;
/// About what one link, or one set of traits, takes here.
const SHARED_BYTES: usize = 190;

#[derive(Default)]
pub struct Pending {
    /// Those that have clicks, in the stream's order.
    records: Vec<Sequence>,
    /// A link is here twice if its tags changed between two clicks.
    links: IndexSet<Arc<ClickedLink>, RandomState>,
    days: IndexSet<Day, RandomState>,
    traits: IndexSet<Arc<Traits>, RandomState>,
    clicks: Vec<Held>,
}

/// A click in as little memory as will do. The numbers are places in the lists above.
pub struct Held {
    record: u32,
    link: u32,
    day: u32,
    traits: u32,
    visitor: VisitorId,
}

/// The same clicks by link and day. Links are in the order of their summaries' keys, which lets a
/// database write neighbours together.
pub struct SortedClicks(Pending);

/// A summary, and the clicks that belong in it.
struct ClicksUpdate<'a> {
    all: &'a SortedClicks,
    key: SummaryKey,
    runs: Vec<&'a [Held]>,
}

impl Pending {
    /// Room that is not used takes no memory, while a list that grows is in memory twice as it is copied.
    pub fn with_room() -> Self {
        Self { clicks: Vec::with_capacity(MAX_BYTES / size_of::<Held>()), ..Self::default() }
    }

    pub fn add(&mut self, record: &Sequence, day: Day, Click { link, traits, visitor, .. }: Click) {
        if self.records.last() != Some(record) {
            self.records.push(record.clone());
        }
        self.clicks.push(Held {
            record: self.records.len() as u32 - 1,
            link: self.links.insert_full(link).0 as u32,
            day: self.days.insert_full(day).0 as u32,
            traits: self.traits.insert_full(traits).0 as u32,
            visitor,
        });
    }

    pub fn last_record(&self) -> Option<&Sequence> {
        self.records.last()
    }

    pub fn is_full(&self) -> bool {
        let shared = self.links.len() + self.traits.len();
        size_of_val(self.clicks.as_slice()) + shared * SHARED_BYTES >= MAX_BYTES
    }

    pub fn sorted(mut self) -> SortedClicks {
        let mut ids: Vec<_> = self.links.iter().map(|link| link.id.as_str()).zip(0..).collect();
        ids.sort_unstable();
        let mut ranks = vec![0_u32; ids.len()];
        for (rank, same_id) in (0..).zip(ids.chunk_by(|(one, _), (other, _)| one == other)) {
            same_id.iter().for_each(|&(_, link): &(_, usize)| ranks[link] = rank);
        }
        self.clicks.sort_unstable_by_key(|click| (ranks[click.link as usize], click.day));
        SortedClicks(self)
    }
}

impl SortedClicks {
    pub fn for_links(&self, shard: ShardId) -> impl Iterator<Item = impl Update> {
        let of_one_link = |one: &Held, other: &Held| {
            one.link == other.link || self.link(one).id == self.link(other).id
        };
        self.0.clicks.chunk_by(of_one_link).flat_map(move |clicks| {
            let days = clicks.chunk_by(|one, other| one.day == other.day);
            let days = days.map(|run| (self.period(&run[0]), run));
            days.chain([(Period::AllTime, clicks)]).map(move |(period, run)| {
                let subject = Subject::Link(self.link(&run[0]).id.clone());
                ClicksUpdate {
                    all: self,
                    key: SummaryKey { subject, period, shard },
                    runs: vec![run],
                }
            })
        })
    }

    pub fn links(&self) -> Vec<ChangedLink> {
        let clicked = |link: &Arc<ClickedLink>| ChangedLink {
            workspace: link.workspace.clone(),
            key: link.key.clone(),
            created_at: None,
        };
        self.0.links.iter().map(clicked).collect()
    }

    pub fn for_workspaces_and_tags(&self, shard: ShardId) -> impl Iterator<Item = impl Update> {
        let mut summaries: HashMap<_, Vec<_>> = HashMap::default();
        let place = |click: &Held| (click.link, click.day);
        for run in self.0.clicks.chunk_by(|one, other| place(one) == place(other)) {
            let link = self.link(&run[0]);
            let period = self.period(&run[0]);
            let Some(workspace) = &link.workspace else { continue };
            let tags = link.tags.iter().map(|tag| Subject::Tag(workspace.clone(), tag.clone()));
            for subject in tags.chain([Subject::Workspace(workspace.clone())]) {
                summaries.entry(SummaryKey { subject, period, shard }).or_default().push(run);
            }
        }
        summaries.into_iter().map(|(key, runs)| ClicksUpdate { all: self, key, runs })
    }

    fn period(&self, click: &Held) -> Period {
        Period::Day(self.0.days[click.day as usize])
    }

    fn link(&self, click: &Held) -> &ClickedLink {
        &self.0.links[click.link as usize]
    }
}

impl Update for ClicksUpdate<'_> {
    fn key(&self) -> &SummaryKey {
        &self.key
    }

    fn fold(
        &self,
        summary: &mut Summary,
        stream: &StreamId,
    ) -> Result<Option<&Sequence>, DamagedSketch> {
        let records = &self.all.0.records;
        let covered = records.partition_point(|record| summary.marks.covers(stream, record)) as u32;
        let clicks = self.runs.iter().copied().flatten().filter(|click| click.record >= covered);
        let Some(last) = clicks.clone().map(|click| click.record).max() else { return Ok(None) };
        let clicks = clicks.map(|click| Foldable {
            link: self.all.link(click),
            traits: &self.all.0.traits[click.traits as usize],
            visitor: Some(click.visitor),
        });
        linnet_clicks::fold(summary, &self.key, clicks)?;
        Ok(Some(&records[last as usize]))
    }
}
