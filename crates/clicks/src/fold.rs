use linnet_domain::{Day, Dimension, Period, Subject, Summary, SummaryKey};

use crate::uniques::{DamagedSketch, Precision, SketchedVisitor, Uniques};
use crate::{ClickedLink, Traits, breakdown};

/// Clicks that differ only in their visitors.
pub struct Run<'a, Visitors> {
    pub link: &'a ClickedLink,
    pub traits: &'a Traits,
    pub clicks: u64,
    /// A visit from another service has none, and adds to no count of visitors.
    pub visitors: Visitors,
}

/// Adds clicks to the summary that `key` names.
pub fn fold<'a, Visitors: Iterator<Item = SketchedVisitor>>(
    summary: &mut Summary,
    key: &SummaryKey,
    runs: impl Iterator<Item = Run<'a, Visitors>> + Clone,
) -> Result<(), DamagedSketch> {
    let Period::Day(day) = key.period else {
        count(summary, None, runs);
        return Ok(());
    };
    fold_day(summary, day, runs.clone())?;
    let people = || runs.clone().filter(|run| !run.traits.is_bot);
    let Some(first) = people().next() else { return Ok(()) };
    if matches!(key.subject, Subject::Link(_)) {
        summary.link = Some(first.link.key.clone());
        return add_choices(summary, people());
    }
    add(summary, Dimension::Link, people())?;
    add(summary, Dimension::Domain, people())?;
    let tags = people().flat_map(|run| run.link.tags.iter().map(move |tag| (tag, run.clicks)));
    breakdown::add_tags(summary, tags)
}

/// Adds one link's clicks to a day of its head.
pub fn fold_quiet<'a, Visitors: Iterator<Item = SketchedVisitor>>(
    summary: &mut Summary,
    day: Day,
    runs: impl Iterator<Item = Run<'a, Visitors>> + Clone,
) -> Result<(), DamagedSketch> {
    fold_day(summary, day, runs.clone())?;
    add_choices(summary, runs.filter(|run| !run.traits.is_bot))
}

/// Forgets the visitors that cannot be read, and keeps every count.
pub fn drop_damaged_sketches(summary: &mut Summary) {
    let tallies = summary.breakdowns.values_mut().flat_map(|breakdown| breakdown.values_mut());
    for sketch in tallies.map(|tally| &mut tally.visitors).chain([&mut summary.visitors]) {
        if Uniques::from_sketch(Precision::Fine, sketch).is_err() {
            sketch.clear();
        }
    }
}

/// What every day has, whether it is a link's, a tag's or a workspace's.
fn fold_day<'a, Visitors: Iterator<Item = SketchedVisitor>>(
    summary: &mut Summary,
    day: Day,
    runs: impl Iterator<Item = Run<'a, Visitors>> + Clone,
) -> Result<(), DamagedSketch> {
    count(summary, Some(day), runs.clone());
    let people = runs.filter(|run| !run.traits.is_bot);
    if people.clone().next().is_none() {
        return Ok(());
    }
    let visitors = people.clone().flat_map(|run| run.visitors);
    Uniques::add_to(&mut summary.visitors, Precision::Fine, visitors)?;
    for dimension in Dimension::SPARSE {
        let named = people.clone().filter(|run| run.traits.value(dimension, run.link).is_some());
        if named.clone().next().is_some() {
            add(summary, dimension, named)?;
        }
    }
    Dimension::OF_VISITORS.into_iter().try_for_each(|each| add(summary, each, people.clone()))
}

fn count<'a, Visitors>(
    summary: &mut Summary,
    day: Option<Day>,
    runs: impl Iterator<Item = Run<'a, Visitors>>,
) {
    for Run { traits, clicks, .. } in runs {
        let (total, by_quarter) = if traits.is_bot {
            (&mut summary.bots, &mut summary.bots_by_quarter)
        } else {
            (&mut summary.clicks, &mut summary.clicks_by_quarter)
        };
        *total += clicks;
        if let Some(day) = day {
            *by_quarter.entry(day.quarter_of(traits.date, traits.quarter)).or_default() += clicks;
        }
    }
}

/// A link's variants and rules, if any of them took a visitor.
fn add_choices<'a, Visitors: Iterator<Item = SketchedVisitor>>(
    summary: &mut Summary,
    people: impl Iterator<Item = Run<'a, Visitors>> + Clone,
) -> Result<(), DamagedSketch> {
    if people.clone().any(|run| run.traits.variant.is_some()) {
        add(summary, Dimension::Variant, people.clone())?;
    }
    if people.clone().any(|run| run.traits.rule.is_some()) {
        add(summary, Dimension::Rule, people)?;
    }
    Ok(())
}

fn add<'a, Visitors: Iterator<Item = SketchedVisitor>>(
    summary: &mut Summary,
    dimension: Dimension,
    people: impl Iterator<Item = Run<'a, Visitors>>,
) -> Result<(), DamagedSketch> {
    let named = people.map(|run| (run.traits.name(dimension, run.link), run.clicks, run.visitors));
    breakdown::add(summary.breakdowns.entry(dimension).or_default(), dimension, named)
}
