//! Keeps the busiest names of a breakdown, such as countries or referrers, in bounded space. It uses the
//! Space-Saving algorithm.
//!
//! When the list is full, a new name is ranked as if it had already had nearly as many clicks as the last
//! one. So a name that turns busy late in the day still gets in. The clicks of a name that is pushed out
//! go to `other`.

use std::cmp::Reverse;

use foldhash::HashMap;
use linnet_domain::{Breakdown, Dimension, Summary, Tag, Tally, VisitorId};

use crate::OTHER;
use crate::uniques::{DamagedSketch, Precision, Uniques};

/// A batch's clicks by name, with their visitors where those are kept.
type Counts<'a> = HashMap<&'a str, (u64, Option<Box<Uniques>>)>;

/// Names kept besides `other`. With these, a shard's largest summary stays under 32 KB.
fn places(dimension: Dimension) -> usize {
    match dimension {
        Dimension::Country => 24,
        Dimension::Variant | Dimension::Rule | Dimension::Domain | Dimension::Tag => 20,
        // A report lists up to 100.
        Dimension::Link | Dimension::Code => 110,
        _ => 30,
    }
}

/// Takes each click's name in the dimension, with its visitor.
pub fn add<'a>(
    breakdown: &mut Breakdown,
    dimension: Dimension,
    clicks: impl Iterator<Item = (&'a str, Option<VisitorId>)>,
) -> Result<(), DamagedSketch> {
    let mut by_name = Counts::default();
    for (name, visitor) in clicks {
        let (count, visitors) = by_name.entry(name).or_default();
        *count += 1;
        if let Some(visitor) = visitor.filter(|_| dimension == Dimension::Country) {
            visitors.get_or_insert_with(|| Uniques::new(Precision::Coarse).into()).add(visitor);
        }
    }
    add_counts(breakdown, dimension, by_name)
}

/// Takes each of the clicks' tags. They are stored with a `#`, since one may be called "other".
pub fn add_tags<'a>(
    summary: &mut Summary,
    tags: impl Iterator<Item = &'a Tag>,
) -> Result<(), DamagedSketch> {
    let mut counts = HashMap::<_, u64>::default();
    tags.for_each(|tag| *counts.entry(tag).or_default() += 1);
    let names: Vec<_> = counts.into_iter().map(|(tag, count)| (format!("#{tag}"), count)).collect();
    if names.is_empty() {
        return Ok(());
    }
    let by_name = names.iter().map(|(name, count)| (name.as_str(), (*count, None))).collect();
    add_counts(summary.breakdowns.entry(Dimension::Tag).or_default(), Dimension::Tag, by_name)
}

/// Takes another shard's breakdown, with all its names.
pub fn add_all(breakdown: &mut Breakdown, added: Breakdown) -> Result<(), DamagedSketch> {
    for (name, Tally { clicks, visitors, .. }) in added {
        let tally = breakdown.entry(name).or_default();
        tally.clicks += clicks;
        if !visitors.is_empty() {
            let mut both = Uniques::from_sketch(Precision::Coarse, &visitors)?;
            both.merge(&tally.visitors)?;
            tally.visitors = both.into_sketch();
        }
    }
    Ok(())
}

/// A merged day has twice a shard's places, since shards differ in which names they kept.
pub fn trim_merged(breakdown: &mut Breakdown, dimension: Dimension) -> Result<(), DamagedSketch> {
    push_out_beyond(2 * places(dimension), breakdown)
}

fn add_counts(
    breakdown: &mut Breakdown,
    dimension: Dimension,
    by_name: Counts<'_>,
) -> Result<(), DamagedSketch> {
    let mut busiest_first: Vec<_> = by_name.into_iter().collect();
    busiest_first.sort_unstable_by_key(|&(name, (count, _))| (Reverse(count), name));

    let places = places(dimension);
    let missed = ranking(breakdown).get(places - 1).map_or(0, |(_, tally)| rank(tally));
    let mut newcomers = 0;
    for (name, (count, visitors)) in busiest_first {
        let is_new = name != OTHER && !breakdown.contains_key(name);
        newcomers += usize::from(is_new);
        // Once the busier newcomers could fill every place, the rest need not be ranked.
        let name = if is_new && newcomers > places { OTHER } else { name };
        let missed = if name == OTHER { 0 } else { missed };
        let tally =
            breakdown.entry(name.to_owned()).or_insert(Tally { missed, ..Tally::default() });
        tally.clicks += count;
        if let Some(mut visitors) = visitors {
            visitors.merge(&tally.visitors)?;
            tally.visitors = visitors.into_sketch();
        }
    }
    push_out_beyond(places, breakdown)
}

fn push_out_beyond(places: usize, breakdown: &mut Breakdown) -> Result<(), DamagedSketch> {
    let surplus: Vec<_> =
        ranking(breakdown).into_iter().skip(places).map(|(name, _)| name.clone()).collect();
    if surplus.is_empty() {
        return Ok(());
    }
    let mut clicks = 0;
    let mut visitors = Uniques::new(Precision::Coarse);
    for tally in
        surplus.iter().map(String::as_str).chain([OTHER]).filter_map(|name| breakdown.remove(name))
    {
        clicks += tally.clicks;
        visitors.merge(&tally.visitors)?;
    }
    breakdown
        .insert(OTHER.to_owned(), Tally { clicks, missed: 0, visitors: visitors.into_sketch() });
    Ok(())
}

fn ranking(breakdown: &Breakdown) -> Vec<(&String, &Tally)> {
    let mut named: Vec<_> = breakdown.iter().filter(|(name, _)| *name != OTHER).collect();
    named.sort_by_key(|(_, tally)| Reverse((rank(tally), tally.clicks)));
    named
}

fn rank(tally: &Tally) -> u64 {
    tally.clicks + tally.missed
}
