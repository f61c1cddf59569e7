use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use linnet_domain::{Day, Dimension, LinkId, Summary};

use crate::uniques::{DamagedSketch, Precision, Uniques};
use crate::{DateRange, OTHER, Timeline};

/// Names that a report lists in a breakdown, besides `other`. Every country fits.
const MAX_NAMES: usize = 250;

/// Everything but the timeline covers whole summaries: those that overlap the range.
#[derive(Debug)]
pub struct Report {
    pub timeline: Timeline,
    /// What each breakdown adds up to.
    pub listed_clicks: u64,
    /// Whether those summaries cover just the timeline's days, so that all numbers agree.
    pub is_one_span: bool,
    pub uniques: u64,
    pub uniques_by_day: BTreeMap<Date, u64>,
    /// Each has its busiest name first, and `other` last.
    pub breakdowns: BTreeMap<Dimension, Vec<Share>>,
}

#[derive(Debug)]
pub struct Share {
    pub name: String,
    pub clicks: u64,
    /// For countries.
    pub uniques: Option<u64>,
}

/// Takes summaries one at a time, so that they need not all be in memory.
pub struct ReportBuilder {
    timeline: Timeline,
    whole: Total,
    /// Whether every summary so far lies within one day of the report. `None` until there is a summary.
    all_fit: Option<bool>,
    days: BTreeMap<Date, Total>,
    breakdowns: BTreeMap<Dimension, BTreeMap<String, Total>>,
}

#[derive(Default)]
struct Total {
    clicks: u64,
    visitors: Option<Uniques>,
}

impl ReportBuilder {
    pub fn new(range: DateRange) -> Self {
        Self {
            timeline: Timeline::new(range),
            whole: Total::default(),
            all_fit: None,
            days: BTreeMap::new(),
            breakdowns: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, day: Day, summary: Summary) -> Result<(), DamagedSketch> {
        if !self.timeline.range.takes(day) {
            return Ok(());
        }
        *self.all_fit.get_or_insert(true) &= self.timeline.range.fits(day);
        self.timeline.add(day, &summary);
        for total in [&mut self.whole, self.days.entry(day.date).or_default()] {
            total.add(summary.clicks, &summary.visitors, Precision::Fine)?;
        }
        for (dimension, breakdown) in summary.breakdowns {
            let totals = self.breakdowns.entry(dimension).or_default();
            for (name, tally) in breakdown {
                totals.entry(name.into()).or_default().add(
                    tally.clicks,
                    &tally.visitors,
                    Precision::Coarse,
                )?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Report {
        // A summary has these breakdowns only for some of its clicks. The rest go to `other`, so that
        // each adds up.
        for dimension in [Dimension::Variant, Dimension::Rule, Dimension::Domain] {
            let Some(totals) = self.breakdowns.get_mut(&dimension) else { continue };
            let listed: u64 = totals.values().map(|total| total.clicks).sum();
            totals.entry(OTHER.to_owned()).or_default().clicks +=
                self.whole.clicks.saturating_sub(listed);
        }
        Report {
            is_one_span: self.all_fit.unwrap_or(self.timeline.range.is_in_counted_zone()),
            timeline: self.timeline,
            listed_clicks: self.whole.clicks,
            uniques: self.whole.uniques().unwrap_or(0),
            uniques_by_day: self
                .days
                .iter()
                .map(|(&date, day)| (date, day.uniques().unwrap_or(0)))
                .collect(),
            breakdowns: self
                .breakdowns
                .into_iter()
                .map(|(dimension, totals)| (dimension, shares(dimension, totals)))
                .collect(),
        }
    }
}

impl Report {
    /// The most clicked links, each with an upper bound for its clicks. The bound is exact unless some
    /// day had more links than a summary keeps.
    pub fn busiest_links(&self) -> impl Iterator<Item = (LinkId, u64)> {
        let (other, named): (Vec<_>, Vec<_>) =
            self.shares(Dimension::Link).iter().partition(|share| share.name == OTHER);
        let unnamed: u64 = other.iter().map(|share| share.clicks).sum();
        named
            .into_iter()
            .map(move |share| (LinkId::from_stored(share.name.as_str()), share.clicks + unnamed))
    }

    pub fn shares(&self, dimension: Dimension) -> &[Share] {
        self.breakdowns.get(&dimension).map_or(&[], Vec::as_slice)
    }
}

impl Share {
    /// Its name as people know it, which for two dimensions is not how it is stored.
    pub fn shown_name<'a>(&'a self, dimension: Dimension, default_host: &'a str) -> &'a str {
        match dimension {
            Dimension::Tag => self.name.strip_prefix('#').unwrap_or(&self.name),
            Dimension::Domain if self.name == Dimension::DEFAULT_DOMAIN => default_host,
            _ => &self.name,
        }
    }
}

impl Total {
    fn add(
        &mut self,
        clicks: u64,
        sketch: &[u8],
        precision: Precision,
    ) -> Result<(), DamagedSketch> {
        self.clicks += clicks;
        if sketch.is_empty() {
            return Ok(());
        }
        self.visitors.get_or_insert_with(|| Uniques::new(precision)).merge(sketch)
    }

    /// An estimate can come out above the clicks, which no true count can.
    fn uniques(&self) -> Option<u64> {
        self.visitors.as_ref().map(|visitors| visitors.count().min(self.clicks))
    }
}

fn shares(dimension: Dimension, mut totals: BTreeMap<String, Total>) -> Vec<Share> {
    let mut other = totals.remove(OTHER).unwrap_or_default();
    let mut named: Vec<_> = totals.into_iter().collect();
    named.sort_by_key(|(_, total)| Reverse(total.clicks));
    let rest = named.split_off(named.len().min(MAX_NAMES));
    // Among links, `other` stands for the clicks that the summaries could not name.
    if dimension != Dimension::Link {
        other.clicks += rest.iter().map(|(_, total)| total.clicks).sum::<u64>();
    }
    named.extend((other.clicks > 0).then(|| (OTHER.to_owned(), other)));
    named
        .into_iter()
        .map(|(name, total)| Share { name, clicks: total.clicks, uniques: total.uniques() })
        .collect()
}
