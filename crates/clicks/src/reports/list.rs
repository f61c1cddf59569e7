//! One breakdown of a report, while it is being added up.

use std::cmp::Reverse;

use compact_str::CompactString;
use foldhash::HashMap;

use crate::uniques::{Precision, Uniques};
use crate::{Entry, OTHER};

/// Names that a report lists, besides `other`. Every country fits.
const MAX_LISTED: usize = 250;
/// About 20 MB. Past this, the rarer half of the names go to `other`.
const MAX_HELD: usize = 400_000;

#[derive(Default)]
pub struct List {
    totals: HashMap<CompactString, Total>,
    /// A name that comes again after it was dropped has too few clicks.
    pub has_dropped_names: bool,
}

#[derive(Default)]
pub struct Total {
    clicks: u64,
    visitors: Option<Box<Uniques>>,
}

impl List {
    pub fn add(&mut self, name: &str, clicks: u64) -> &mut Total {
        if self.totals.len() >= MAX_HELD {
            self.drop_rarer_half();
        }
        let total = self.totals.entry(name.into()).or_default();
        total.clicks += clicks;
        total
    }

    pub fn clicks(&self) -> u64 {
        self.totals.values().map(|total| total.clicks).sum()
    }

    /// How many names it has, besides `other`.
    pub fn names(&self) -> usize {
        self.totals.len() - usize::from(self.totals.contains_key(OTHER))
    }

    pub fn unnamed_clicks(&self) -> u64 {
        self.totals.get(OTHER).map_or(0, |total| total.clicks)
    }

    /// The busiest first, and `other` last.
    pub fn into_entries(mut self) -> Vec<Entry> {
        let mut other = self.totals.remove(OTHER).unwrap_or_default();
        let mut named: Vec<_> = self.totals.into_iter().collect();
        let order = |(name, total): &(CompactString, Total),
                     (other_name, other): &(CompactString, Total)| {
            (Reverse(total.clicks), name).cmp(&(Reverse(other.clicks), other_name))
        };
        if named.len() > MAX_LISTED {
            named.select_nth_unstable_by(MAX_LISTED, order);
            other.clicks += named.drain(MAX_LISTED..).map(|(_, total)| total.clicks).sum::<u64>();
        }
        named.sort_unstable_by(order);
        named.extend((other.clicks > 0).then(|| (OTHER.into(), other)));
        let entry = |(name, Total { clicks, visitors }): (CompactString, Total)| Entry {
            name: name.into(),
            clicks,
            // An estimate can come out above the clicks, which no true count can.
            uniques: visitors.map(|mut visitors| visitors.count().min(clicks)),
        };
        named.into_iter().map(entry).collect()
    }

    fn drop_rarer_half(&mut self) {
        let mut counts: Vec<_> = self.totals.values().map(|total| total.clicks).collect();
        let median = *counts.select_nth_unstable(MAX_HELD / 2).1;
        let dropped = self.totals.extract_if(|_, total| total.clicks <= median);
        let clicks: u64 = dropped.map(|(_, total)| total.clicks).sum();
        // A table that is full of removed entries would double its size.
        self.totals.shrink_to_fit();
        self.totals.entry(OTHER.into()).or_default().clicks += clicks;
        self.has_dropped_names = true;
    }
}

impl Total {
    pub fn visitors(&mut self) -> &mut Uniques {
        self.visitors.get_or_insert_with(|| Box::new(Uniques::new(Precision::Coarse)))
    }
}
