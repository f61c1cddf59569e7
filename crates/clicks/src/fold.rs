use linnet_domain::{Dimension, Period, Subject, Summary, SummaryKey, VisitorId};
use strum::VariantArray;

use crate::uniques::{DamagedSketch, Precision, Uniques};
use crate::{ClickedLink, Traits, breakdown};

/// What a summary needs of a click.
#[derive(Clone, Copy)]
pub struct Foldable<'a> {
    pub link: &'a ClickedLink,
    pub traits: &'a Traits,
    /// A visit from another service has none, and adds to no count of visitors.
    pub visitor: Option<VisitorId>,
}

/// Adds clicks to the summary that `key` names.
pub fn fold<'a>(
    summary: &mut Summary,
    key: &SummaryKey,
    clicks: impl Iterator<Item = Foldable<'a>> + Clone,
) -> Result<(), DamagedSketch> {
    let people = || clicks.clone().filter(|click| !click.traits.is_bot);
    for Foldable { traits, .. } in clicks.clone() {
        let (total, by_quarter) = if traits.is_bot {
            (&mut summary.bots, &mut summary.bots_by_quarter)
        } else {
            (&mut summary.clicks, &mut summary.clicks_by_quarter)
        };
        *total += 1;
        if let Period::Day(day) = &key.period {
            *by_quarter.entry(day.quarter_of(traits.date, traits.quarter)).or_default() += 1;
        }
    }
    let Some(first) = people().next().filter(|_| key.period != Period::AllTime) else {
        return Ok(());
    };

    let mut visitors = Uniques::from_sketch(Precision::Fine, &summary.visitors)?;
    people().filter_map(|click| click.visitor).for_each(|visitor| visitors.add(visitor));
    summary.visitors = visitors.into_sketch();

    let is_one_link = matches!(key.subject, Subject::Link(_));
    summary.link = is_one_link.then(|| first.link.key.clone());
    for &dimension in Dimension::VARIANTS {
        let is_kept = match dimension {
            Dimension::Link | Dimension::Domain => !is_one_link,
            Dimension::Tag | Dimension::Code => false,
            Dimension::Variant => {
                is_one_link && people().any(|click| click.traits.variant.is_some())
            }
            Dimension::Rule => is_one_link && people().any(|click| click.traits.rule.is_some()),
            _ => true,
        };
        if is_kept {
            let named =
                people().map(|click| (click.traits.name(dimension, click.link), click.visitor));
            breakdown::add(summary.breakdowns.entry(dimension).or_default(), dimension, named)?;
        }
    }
    if !is_one_link {
        breakdown::add_tags(summary, people().flat_map(|click| &click.link.tags))?;
    }
    Ok(())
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
