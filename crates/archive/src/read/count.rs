//! Adds blocks of single clicks to a report. Each block is counted by its keys, apart from the others, and only its
//! totals are added by name.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use arrow_array::Array;
use foldhash::HashSet;
use foldhash::quality::FixedState;
use jiff::Timestamp;
use linnet_clicks::{Counts, DateRange, Entry, ReportBuilder, SketchedVisitor};
use linnet_domain::{Dimension, VisitorId};

use crate::format::{Block, Column};
use crate::{RowFilter, Scanned, Scope};

const MILLISECONDS_IN_A_QUARTER: i32 = 15 * 60 * 1000;
const QUARTERS: usize = 96;

pub struct Counter {
    filter: RowFilter,
    times: Vec<Range<Timestamp>>,
    scanned: Mutex<Scanned>,
    /// Hashes of the ids that may come twice.
    seen: Mutex<HashSet<u64>>,
}

/// Some of a day's.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Hours(u32);

/// One block's people and bots.
struct Visits {
    by_quarter: Vec<(Counts, Vec<SketchedVisitor>)>,
    /// By key.
    by_country: Vec<Vec<SketchedVisitor>>,
    people: Vec<usize>,
}

impl Hours {
    pub fn insert(&mut self, hour: i8) {
        self.0 |= 1_u32.wrapping_shl(hour as u32);
    }

    fn contains(self, hour: i8) -> bool {
        self.0 & 1_u32.wrapping_shl(hour as u32) != 0
    }
}

impl Counter {
    pub fn new(filter: RowFilter, range: DateRange, times: Vec<Range<Timestamp>>) -> Self {
        let report = ReportBuilder::new(range, filter.renames.clone(), times.clone());
        let scanned = Scanned { report, in_scope: 0, passed: vec![0; times.len()] };
        Self { filter, times, scanned: scanned.into(), seen: Mutex::default() }
    }

    /// Those that [`Self::add`] needs, in order.
    pub fn columns(&self, shared: Hours) -> Vec<Column> {
        let dimensions =
            self.listed().chain(self.filter.filters.iter().map(|(dimension, _)| dimension));
        let mut columns: Vec<_> = dimensions.map(Column::of).collect();
        columns.extend([Column::Millisecond, Column::Bot, Column::Visitor]);
        columns.extend((shared != Hours::default()).then_some(Column::Id));
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Rows of the `shared` hours may also be in another block.
    pub fn add(&self, block: &Block, shared: Hours) {
        let mut rows = Vec::new();
        let mut in_scope = 0;
        let mut passed = Vec::new();
        for (index, times) in self.times.iter().enumerate() {
            if times.start < block.day.end && block.day.start < times.end {
                let mut found = block.rows_in(times);
                self.drop_repeats(block, shared, &mut found);
                in_scope += found.len() as u64;
                self.filter.narrow(block, &mut found);
                passed.push((index, found.len() as u64));
                rows.append(&mut found);
            }
        }
        let visits = Visits::of(block, rows);
        let names: Vec<_> =
            self.listed().map(|each| (each, self.names(block, each, &visits.people))).collect();

        let mut scanned = locked(&self.scanned);
        scanned.in_scope += in_scope;
        passed.into_iter().for_each(|(index, count)| scanned.passed[index] += count);
        for (quarter, (counts, visitors)) in (0..).zip(&visits.by_quarter) {
            if counts.clicks + counts.bots > 0 {
                scanned.report.add_quarter(
                    block.time_at(quarter * MILLISECONDS_IN_A_QUARTER),
                    *counts,
                    visitors,
                );
            }
        }
        for (dimension, names) in names {
            for (key, name, clicks) in names {
                match dimension {
                    Dimension::Country => {
                        scanned.report.add_name(dimension, name, clicks, &visits.by_country[key])
                    }
                    Dimension::Tag => {
                        scanned.report.add_name(
                            dimension,
                            &format!("{}{name}", Entry::TAG_PREFIX),
                            clicks,
                            &[],
                        );
                    }
                    _ => scanned.report.add_name(dimension, name, clicks, &[]),
                }
            }
        }
    }

    pub fn finish(self) -> Scanned {
        self.scanned.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// The same breakdowns as the scope's summaries have.
    fn listed(&self) -> impl Iterator<Item = Dimension> {
        let own: &[_] = match self.filter.scope {
            Scope::Link(_) => &[Dimension::Variant, Dimension::Rule],
            Scope::Workspace(_) => &[Dimension::Link, Dimension::Domain, Dimension::Tag],
        };
        Dimension::OF_VISITORS.into_iter().chain(Dimension::SPARSE).chain(own.iter().copied())
    }

    fn drop_repeats(&self, block: &Block, shared: Hours, rows: &mut Vec<usize>) {
        if shared != Hours::default() {
            let ids = block.texts(Column::Id);
            let mut seen = locked(&self.seen);
            let hash = |row| FixedState::default().hash_one(ids.value(row));
            rows.retain(|&row| !shared.contains(block.hour(row)) || seen.insert(hash(row)));
        }
    }

    /// Each name that these rows have, after its key and with its clicks.
    fn names<'a>(
        &'a self,
        block: &'a Block,
        dimension: Dimension,
        rows: &[usize],
    ) -> Vec<(usize, &'a str, u64)> {
        if dimension == Dimension::Tag {
            let (sets, set_of) = self.filter.tag_sets(block);
            let counts = tally(sets.len(), rows, set_of);
            return counts
                .flat_map(|(set, clicks)| sets[set].iter().map(move |&tag| (set, tag, clicks)))
                .collect();
        }
        let labels = block.labels(Column::of(dimension));
        // A report fills in the default names of the other dimensions itself.
        let default = (dimension == Dimension::Domain).then_some(Dimension::DEFAULT_DOMAIN);
        let counts = tally(labels.key_count(), rows, |row| labels.key(row));
        counts
            .filter_map(|(key, clicks)| Some((key, labels.name(key).or(default)?, clicks)))
            .collect()
    }
}

impl Visits {
    fn of(block: &Block, mut rows: Vec<usize>) -> Self {
        let (milliseconds, bots) = (block.milliseconds(), block.bots());
        let (countries, visitors) = (block.labels(Column::Country), block.texts(Column::Visitor));
        let mut by_quarter = vec![(Counts::default(), Vec::new()); QUARTERS];
        let mut by_country = vec![Vec::new(); countries.key_count()];
        rows.retain(|&row| {
            let (counts, of_quarter) =
                &mut by_quarter[(milliseconds[row] / MILLISECONDS_IN_A_QUARTER) as usize];
            if bots.value(row) {
                counts.bots += 1;
                return false;
            }
            counts.clicks += 1;
            if visitors.is_valid(row) {
                let visitor = VisitorId::from_stored(visitors.value(row)).into();
                of_quarter.push(visitor);
                by_country[countries.key(row)].push(visitor);
            }
            true
        });
        Self { by_quarter, by_country, people: rows }
    }
}

/// The keys that any of the rows have, with how many do.
fn tally(
    keys: usize,
    rows: &[usize],
    key_of: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (usize, u64)> {
    let mut counts = vec![0; keys];
    rows.iter().for_each(|&row| counts[key_of(row)] += 1);
    counts.into_iter().enumerate().filter(|&(_, count)| count > 0)
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
