//! Holds a batch's clicks until they are written to the summaries.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use linnet_clicks::{Click, ClickedLink, DamagedSketch, Run, SketchedVisitor, Traits};
use linnet_domain::{
    Day, Marks, Period, Sequence, ShardId, StreamId, Subject, Summary, SummaryKey,
};

use crate::summaries::Update;

const MAX_BYTES: usize = 8 * 1024 * 1024;
/// About what one link, or one kind of click, takes here.
const SHARED_BYTES: usize = 190;

#[derive(Default)]
pub struct Pending {
    /// Those that have clicks, in the stream's order.
    records: Vec<Sequence>,
    /// A link is here twice if its tags changed between two clicks.
    links: IndexSet<Arc<ClickedLink>, RandomState>,
    kinds: IndexSet<(Day, Arc<Traits>), RandomState>,
    clicks: Vec<Held>,
}

/// A click in as little memory as will do. The numbers are places in the lists above.
pub struct Held {
    record: u32,
    link: u32,
    kind: u32,
    visitor: SketchedVisitor,
}

/// The same clicks by link, kind and record. Links are in the order of their summaries' keys, which lets a
/// database write neighbours together.
pub struct SortedClicks(Pending);

/// Some of a batch's clicks: those in `held` whose record is `from` or later and, if a day is given, of that day.
#[derive(Clone, Copy)]
pub struct Clicks<'a> {
    all: &'a Pending,
    held: &'a [Held],
    from: u32,
    day: Option<Day>,
}

/// A summary, and the clicks that belong in it.
pub struct ClicksUpdate<'a> {
    all: &'a Pending,
    key: SummaryKey,
    from: u32,
    held: Vec<&'a [Held]>,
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
            kind: self.kinds.insert_full((day, traits)).0 as u32,
            visitor: visitor.into(),
        });
    }

    pub fn last_record(&self) -> Option<&Sequence> {
        self.records.last()
    }

    pub fn is_full(&self) -> bool {
        let shared = self.links.len() + self.kinds.len();
        size_of_val(self.clicks.as_slice()) + shared * SHARED_BYTES >= MAX_BYTES
    }

    pub fn sorted(mut self) -> SortedClicks {
        let mut ids: Vec<_> = self.links.iter().map(|link| link.id.as_str()).zip(0..).collect();
        ids.sort_unstable();
        let mut ranks = vec![0_u32; ids.len()];
        (0..).zip(ids).for_each(|(rank, (_, link)): (_, (_, usize))| ranks[link] = rank);
        self.clicks
            .sort_unstable_by_key(|click| (ranks[click.link as usize], click.kind, click.record));
        SortedClicks(self)
    }

    fn link(&self, click: &Held) -> &ClickedLink {
        &self.links[click.link as usize]
    }

    fn day(&self, click: &Held) -> Day {
        self.kinds[click.kind as usize].0
    }

    /// The first record that the marks do not cover.
    fn first_beyond(&self, marks: &Marks, stream: &StreamId) -> u32 {
        self.records.partition_point(|record| marks.covers(stream, record)) as u32
    }
}

impl SortedClicks {
    pub fn by_link(&self) -> impl Iterator<Item = Clicks<'_>> {
        let all = &self.0;
        let of_one_link = |one: &Held, other: &Held| {
            one.link == other.link || all.link(one).id == all.link(other).id
        };
        all.clicks.chunk_by(of_one_link).map(move |held| Clicks { all, held, from: 0, day: None })
    }

    pub fn for_workspaces_and_tags(&self, shard: ShardId) -> impl Iterator<Item = impl Update> {
        let all = &self.0;
        let mut summaries: HashMap<_, Vec<_>> = HashMap::default();
        for run in runs_in(&all.clicks) {
            let link = all.link(&run[0]);
            let Some(workspace) = &link.workspace else { continue };
            for tag in link.tags.iter().map(Some).chain([None]) {
                summaries.entry((workspace, tag, all.day(&run[0]))).or_default().push(run);
            }
        }
        summaries.into_iter().map(move |((workspace, tag, day), held)| {
            let subject = match tag {
                Some(tag) => Subject::Tag(workspace.clone(), tag.clone()),
                None => Subject::Workspace(workspace.clone()),
            };
            let key = SummaryKey { subject, period: Period::Day(day), shard };
            ClicksUpdate { all, key, from: 0, held }
        })
    }
}

impl<'a> Clicks<'a> {
    /// As it was at its latest click.
    pub fn link(self) -> &'a ClickedLink {
        let latest = self.held.iter().max_by_key(|click| click.record);
        self.all.link(latest.unwrap_or(&self.held[0]))
    }

    /// Without those that the marks cover.
    pub fn beyond(self, marks: &Marks, stream: &StreamId) -> Self {
        Self { from: self.from.max(self.all.first_beyond(marks, stream)), ..self }
    }

    /// Whether [`Self::beyond`] has left any out.
    pub fn is_narrowed(self) -> bool {
        runs_in(self.held).any(|run| run[0].record < self.from)
    }

    pub fn on(self, day: Day) -> Self {
        Self { day: Some(day), ..self }
    }

    /// Earliest first.
    pub fn days(self) -> Vec<Day> {
        let mut days: Vec<_> = self.slices().map(|run| self.all.day(&run[0])).collect();
        days.sort_unstable_by_key(|day| (day.start, day.end));
        days.dedup();
        days
    }

    /// `None` if there are no clicks.
    pub fn last_record(self) -> Option<&'a Sequence> {
        let last = self.slices().filter_map(|run| Some(run.last()?.record)).max()?;
        Some(&self.all.records[last as usize])
    }

    pub fn runs(
        self,
    ) -> impl Iterator<Item = Run<'a, impl Iterator<Item = SketchedVisitor>>> + Clone {
        self.slices().map(move |run| Run {
            link: self.all.link(&run[0]),
            traits: &self.all.kinds[run[0].kind as usize].1,
            clicks: run.len() as u64,
            visitors: run.iter().map(|click| click.visitor),
        })
    }

    /// For one link's own summary of a day, or of all time.
    pub fn update_of(self, period: Period, shard: ShardId) -> ClicksUpdate<'a> {
        let key = SummaryKey { subject: Subject::Link(self.link().id.clone()), period, shard };
        let clicks = if let Period::Day(day) = period { self.on(day) } else { self };
        ClicksUpdate { all: self.all, key, from: self.from, held: clicks.slices().collect() }
    }

    fn slices(self) -> impl Iterator<Item = &'a [Held]> + Clone {
        let is_of_day =
            move |run: &&[Held]| self.day.is_none_or(|day| day == self.all.day(&run[0]));
        runs_in(self.held).filter(is_of_day).filter_map(move |run| {
            let new = &run[run.partition_point(|click| click.record < self.from)..];
            (!new.is_empty()).then_some(new)
        })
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
        let from = self.from.max(self.all.first_beyond(&summary.marks, stream));
        let parts = self.held.iter().map(|held| Clicks { all: self.all, held, from, day: None });
        linnet_clicks::fold(summary, &self.key, parts.clone().flat_map(Clicks::runs))?;
        Ok(parts.filter_map(Clicks::last_record).max())
    }
}

/// Each has one link and one kind. A viral link's may be very long, so its end is searched for in growing steps.
fn runs_in(mut clicks: &[Held]) -> impl Iterator<Item = &[Held]> + Clone {
    std::iter::from_fn(move || {
        let first = clicks.first()?;
        let is_alike = |click: &Held| (click.link, click.kind) == (first.link, first.kind);
        let mut reach = 1;
        while clicks.get(reach).is_some_and(is_alike) {
            reach *= 2;
        }
        let length = clicks[..reach.min(clicks.len())].partition_point(is_alike);
        clicks.split_off(..length)
    })
}
