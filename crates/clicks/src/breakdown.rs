//! Keeps the busiest names of a breakdown, such as countries or referrers, in bounded space. It uses the
//! Space-Saving algorithm.
//!
//! When the list is full, a new name is ranked as if it had already had nearly as many clicks as the last
//! one. So a name that turns busy late in the day still gets in. The clicks of a name that is pushed out
//! go to `other`.

use std::cmp::Reverse;

use compact_str::CompactString;
use foldhash::HashMap;
use linnet_domain::{Breakdown, Dimension, Summary, Tag, Tally};

use crate::uniques::{DamagedSketch, Precision, SketchedVisitor, Uniques};
use crate::{Entry, OTHER};

/// A batch's clicks by name, with their visitors where those are kept.
type Counts<'a> = HashMap<&'a str, (u64, Vec<SketchedVisitor>)>;

/// Names kept besides `other`. With these, a shard's largest summary stays under 40 KB.
fn places(dimension: Dimension) -> usize {
    match dimension {
        Dimension::Country => 24,
        Dimension::Variant | Dimension::Rule | Dimension::Domain | Dimension::Tag => 20,
        Dimension::UtmSource | Dimension::UtmMedium | Dimension::UtmCampaign => 20,
        // A report lists up to 100.
        Dimension::Link | Dimension::Code => 110,
        _ => 30,
    }
}

/// Whether some clicks may be under `other` for lack of room.
pub fn has_overflowed(breakdown: &Breakdown, dimension: Dimension) -> bool {
    // No link is called so, and 0.1.0 had fewer places for them.
    breakdown.contains_key(OTHER)
        && (dimension == Dimension::Link || breakdown.len() > places(dimension))
}

/// Takes names in the dimension, each with some clicks and their visitors.
pub fn add<'a>(
    breakdown: &mut Breakdown,
    dimension: Dimension,
    named: impl Iterator<Item = (&'a str, u64, impl IntoIterator<Item = SketchedVisitor>)>,
) -> Result<(), DamagedSketch> {
    let mut by_name = Counts::default();
    for (name, clicks, new_visitors) in named {
        let (count, visitors) = by_name.entry(name).or_default();
        *count += clicks;
        if dimension == Dimension::Country {
            visitors.extend(new_visitors);
        }
    }
    add_counts(breakdown, dimension, by_name)
}

/// Takes tags, each with some clicks. They are stored with a `#`, since one may be called "other".
pub fn add_tags<'a>(
    summary: &mut Summary,
    tags: impl Iterator<Item = (&'a Tag, u64)>,
) -> Result<(), DamagedSketch> {
    let mut counts = HashMap::<_, u64>::default();
    tags.for_each(|(tag, clicks)| *counts.entry(tag).or_default() += clicks);
    let names: Vec<_> = counts
        .into_iter()
        .map(|(tag, count)| (format!("{}{tag}", Entry::TAG_PREFIX), count))
        .collect();
    if names.is_empty() {
        return Ok(());
    }
    let named = names.iter().map(|(name, count)| (name.as_str(), *count, []));
    add(summary.breakdowns.entry(Dimension::Tag).or_default(), Dimension::Tag, named)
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
    let places = places(dimension);
    if breakdown.len() + by_name.len() <= places {
        return by_name
            .into_iter()
            .try_for_each(|(name, added)| add_one(breakdown, name, 0, added));
    }
    let mut busiest_first: Vec<_> = by_name.into_iter().collect();
    busiest_first.sort_unstable_by_key(|&(name, (count, _))| (Reverse(count), name));

    let missed = ranking(breakdown).get(places - 1).map_or(0, |(_, tally)| rank(tally));
    let mut newcomers = 0;
    for (name, added) in busiest_first {
        let is_new = name != OTHER && !breakdown.contains_key(name);
        newcomers += usize::from(is_new);
        // Once the busier newcomers could fill every place, the rest need not be ranked.
        let name = if is_new && newcomers > places { OTHER } else { name };
        add_one(breakdown, name, if name == OTHER { 0 } else { missed }, added)?;
    }
    push_out_beyond(places, breakdown)
}

fn add_one(
    breakdown: &mut Breakdown,
    name: &str,
    missed: u64,
    (clicks, visitors): (u64, Vec<SketchedVisitor>),
) -> Result<(), DamagedSketch> {
    let tally = breakdown.entry(name.into()).or_insert(Tally { missed, ..Tally::default() });
    tally.clicks += clicks;
    if visitors.is_empty() {
        return Ok(());
    }
    Uniques::add_to(&mut tally.visitors, Precision::Coarse, visitors)
}

fn push_out_beyond(places: usize, breakdown: &mut Breakdown) -> Result<(), DamagedSketch> {
    let surplus: Vec<_> =
        ranking(breakdown).into_iter().skip(places).map(|(name, _)| name.clone()).collect();
    if surplus.is_empty() {
        return Ok(());
    }
    let mut clicks = 0;
    let mut visitors = Uniques::new(Precision::Coarse);
    for tally in surplus
        .iter()
        .map(CompactString::as_str)
        .chain([OTHER])
        .filter_map(|name| breakdown.remove(name))
    {
        clicks += tally.clicks;
        visitors.merge(&tally.visitors)?;
    }
    breakdown.insert(OTHER.into(), Tally { clicks, missed: 0, visitors: visitors.into_sketch() });
    Ok(())
}

fn ranking(breakdown: &Breakdown) -> Vec<(&CompactString, &Tally)> {
    let mut named: Vec<_> = breakdown.iter().filter(|(name, _)| *name != OTHER).collect();
    named.sort_by_key(|(_, tally)| Reverse((rank(tally), tally.clicks)));
    named
}

fn rank(tally: &Tally) -> u64 {
    tally.clicks + tally.missed
}
