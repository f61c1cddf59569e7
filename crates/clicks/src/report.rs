use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::civil::Date;
use linnet_domain::{Dimension, LinkId, Summary};

use crate::uniques::{DamagedSketch, Precision, Uniques};
use crate::{DateRange, OTHER, Timeline};

/// Names that a report lists in a breakdown, besides `other`. Every country fits.
const MAX_NAMES: usize = 250;

/// Everything but the timeline covers whole UTC days: those that overlap the range.
#[derive(Debug)]
pub struct Report {
    pub timeline: Timeline,
    /// What each breakdown adds up to.
    pub utc_clicks: u64,
    pub uniques: u64,
    pub uniques_by_utc_day: BTreeMap<Date, u64>,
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
    utc_days: BTreeMap<Date, Total>,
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
            utc_days: BTreeMap::new(),
            breakdowns: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, utc_date: Date, summary: Summary) -> Result<(), DamagedSketch> {
        self.timeline.add(utc_date, &summary);
        for total in [&mut self.whole, self.utc_days.entry(utc_date).or_default()] {
            total.add(summary.clicks, &summary.visitors, Precision::Fine)?;
        }
        for (dimension, breakdown) in summary.breakdowns {
            let totals = self.breakdowns.entry(dimension).or_default();
            for (name, tally) in breakdown {
                totals.entry(name).or_default().add(
                    tally.clicks,
                    &tally.visitors,
                    Precision::Coarse,
                )?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Report {
        // Batches in which no variant was served left nothing here, and the breakdown must add up.
        if let Some(variants) = self.breakdowns.get_mut(&Dimension::Variant) {
            let listed: u64 = variants.values().map(|total| total.clicks).sum();
            variants.entry(OTHER.to_owned()).or_default().clicks +=
                self.whole.clicks.saturating_sub(listed);
        }
        Report {
            timeline: self.timeline,
            utc_clicks: self.whole.clicks,
            uniques: self.whole.uniques().unwrap_or(0),
            uniques_by_utc_day: self
                .utc_days
                .iter()
                .map(|(&date, day)| (date, day.uniques().unwrap_or(0)))
                .collect(),
            breakdowns: self
                .breakdowns
                .into_iter()
                .map(|(dimension, totals)| (dimension, shares(totals)))
                .collect(),
        }
    }
}

impl Report {
    /// The links that the summaries saw most of. Their counts there may be short.
    pub fn busiest_links(&self) -> impl Iterator<Item = LinkId> {
        let shares = self.breakdowns.get(&Dimension::Link).into_iter().flatten();
        shares
            .filter(|share| share.name != OTHER)
            .map(|share| LinkId::from_stored(share.name.clone()))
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

fn shares(mut totals: BTreeMap<String, Total>) -> Vec<Share> {
    let mut other = totals.remove(OTHER).unwrap_or_default();
    let mut named: Vec<_> = totals.into_iter().collect();
    named.sort_by_key(|(_, total)| Reverse(total.clicks));
    other.clicks +=
        named.drain(named.len().min(MAX_NAMES)..).map(|(_, total)| total.clicks).sum::<u64>();
    named.extend((other.clicks > 0).then(|| (OTHER.to_owned(), other)));
    named
        .into_iter()
        .map(|(name, total)| Share { name, clicks: total.clicks, uniques: total.uniques() })
        .collect()
}
