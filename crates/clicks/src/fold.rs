use linnet_domain::{Dimension, Link, Period, Subject, Summary, SummaryKey};

use crate::uniques::{DamagedSketch, Precision, Uniques};
use crate::{Click, breakdown};

/// Adds some links' clicks to the summary that `key` names.
pub fn fold(
    summary: &mut Summary,
    key: &SummaryKey,
    runs: &[(&Link, &[Click])],
) -> Result<(), DamagedSketch> {
    let all =
        || runs.iter().flat_map(|&(link, clicks)| clicks.iter().map(move |click| (link, click)));
    let people = || all().filter(|(_, click)| !click.traits.is_bot);
    for (_, Click { traits, .. }) in all() {
        let (total, by_quarter) = if traits.is_bot {
            (&mut summary.bots, &mut summary.bots_by_quarter)
        } else {
            (&mut summary.clicks, &mut summary.clicks_by_quarter)
        };
        *total += 1;
        if key.period != Period::AllTime {
            *by_quarter.entry(traits.quarter).or_default() += 1;
        }
    }
    let Some((link, _)) = people().next().filter(|_| key.period != Period::AllTime) else {
        return Ok(());
    };

    let mut visitors = Uniques::from_sketch(Precision::Fine, &summary.visitors)?;
    people().for_each(|(_, click)| visitors.add(click.visitor));
    summary.visitors = visitors.into_sketch();

    let is_one_link = matches!(key.subject, Subject::Link(_));
    summary.link = is_one_link.then(|| link.key.clone());
    for dimension in Dimension::ALL {
        let is_kept = match dimension {
            Dimension::Links => !is_one_link,
            Dimension::Variants => {
                is_one_link && people().any(|(_, click)| click.traits.variant.is_some())
            }
            _ => true,
        };
        if is_kept {
            let named = people().map(|(link, click)| (click.name(dimension, link), click.visitor));
            breakdown::add(summary.breakdowns.entry(dimension).or_default(), dimension, named)?;
        }
    }
    Ok(())
}
