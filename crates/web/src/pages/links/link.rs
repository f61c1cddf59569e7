//! One link: its clicks, its settings and its history.

use askama::Template;
use axum::Extension;
use linnet_archive::Archive;
use linnet_clicks::{Filters, OTHER, Report, Trial};
use linnet_domain::{Brand, Calendar, Dimension, Hold, Link, Status, Target};
use linnet_service::LinkDetails;

use super::criteria::health_word;
use super::history::{self, Entry};
use crate::analytics::{self, Period, ReportView, filters_in, percent};
use crate::filters;
use crate::pager::Pager;
use crate::reply::{Failure, Outcome, render};
use crate::request::{LinkPath, PageContext};

/// A longer address of a variant is only shown, and cut short, which keeps the page small.
const MAX_LINKED_BYTES: usize = 400;
/// The API has them all.
const TRIALS_SHOWN: usize = 10;

#[derive(Template)]
#[template(path = "links/link.html")]
struct LinkPage<'a> {
    context: &'a PageContext,
    details: &'a LinkDetails,
    path: &'a LinkPath,
    view: &'a ReportView<'a>,
    /// The imported clicks that came with no time, and so are in no report.
    undated: u64,
    variants: Vec<VariantResult<'a>>,
    trials: Vec<Trial>,
    changes: Vec<Entry>,
    has_older_changes: bool,
    /// The key that made it.
    maker: Option<String>,
    is_checked: bool,
    brand: Brand,
}

#[derive(Template)]
#[template(path = "links/history.html")]
struct HistoryPage<'a> {
    context: &'a PageContext,
    details: LinkDetails,
    path: LinkPath,
    changes: Vec<Entry>,
    pager: Pager,
}

struct VariantResult<'a> {
    name: &'a str,
    /// With its share of the weights, in per cent, unless it is paused. `None` if it has since been removed.
    plan: Option<(&'a Target, Option<u64>)>,
    clicks: u64,
    /// Of the clicks that went to any variant, in per cent.
    share: u64,
}

pub async fn period(
    context: &PageContext,
    path: &LinkPath,
    link: &Link,
) -> Result<(Period, Calendar), Failure> {
    let calendar = context.service.analytics().calendar_of(link.workspace.as_ref()).await?;
    let filters = filters_in(&context.query, Filters::OF_A_LINK, &["code", "domain", "token"])?;
    Ok((Period::new(context, path.path(""), path.query(), filters, calendar.zone())?, calendar))
}

pub async fn show(
    path: LinkPath,
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    let PageContext { service, caller, .. } = &context;
    let details = service.links().details(caller, &path.name).await?;
    let (period, _) = period(&context, &path, &details.link).await?;
    let reports =
        service.analytics().link_report(caller, &archive, &path.name, &period.request()).await?;
    let view = ReportView::new(&context, period, reports);
    let undated = match details.link.origin.imported_clicks {
        Some(imported @ 1..) => {
            imported.saturating_sub(service.analytics().dated_imports(&details.link.id).await?)
        }
        _ => 0,
    };
    let (changes, has_older_changes) = history::recent(&context, &path.name).await?;
    let maker_name = service.links().maker_name(&details.link).await?;
    view.period.form.send(&LinkPage {
        context: &context,
        details: &details,
        path: &path,
        view: &view,
        undated,
        variants: variant_results(&details.link, &view.report),
        trials: view
            .conversions
            .iter()
            .flatten()
            .flat_map(|all| all.trials(&view.report))
            .take(TRIALS_SHOWN)
            .collect(),
        changes,
        has_older_changes,
        is_checked: service.checks().checking_workspace(&details).await?.is_ok(),
        brand: service.domains().brand_of(&details.link).await?.0,
        maker: details.link.origin.created_by.as_ref().map(|actor| history::who(actor, maker_name)),
    })
}

pub async fn history(path: LinkPath, context: PageContext) -> Outcome {
    let details = context.service.links().details(&context.caller, &path.name).await?;
    let read = |cursor| history::page(&context, &path.name, cursor);
    let (changes, pager) =
        Pager::read(&context, &path.path("/history"), &path.query(), read).await?;
    render(&HistoryPage { context: &context, details, path, changes, pager })
}

/// The cause, where the status alone would leave a person guessing.
fn why_stopped(LinkDetails { link, status, .. }: &LinkDetails) -> Option<&'static str> {
    match status {
        Status::Blocked if link.state.blocked => {
            Some("The people who run this service have blocked this link.")
        }
        Status::Blocked => {
            Some("This link is blocked, because it leads to a site on the denylist.")
        }
        Status::Retired => Some("This link does not work, because its domain is retired."),
        Status::UsedUp => {
            Some("This link has reached its click limit. Raise the limit to bring it back.")
        }
        Status::Disabled if link.awaits_password() => Some(
            "This link had a password that its import could not keep. It stays disabled until you give it one, or choose to do without.",
        ),
        Status::Disabled if link.state.held_for.contains(&Hold::Restriction) => Some(
            "Its import disabled this link, because its old service restricted it in a way that Linnet does not have. Enabling it opens it to everyone.",
        ),
        Status::Active | Status::Scheduled | Status::Expired | Status::Disabled => None,
    }
}

fn variant_results<'a>(link: &'a Link, report: &'a Report) -> Vec<VariantResult<'a>> {
    let counted = report.entries(Dimension::Variant).iter();
    let counted: Vec<_> = counted.filter(|share| share.name != OTHER).collect();
    let all_clicks = counted.iter().map(|share| share.clicks).sum();
    let all_weights = link.routing.variants.iter().map(|variant| u64::from(variant.weight)).sum();

    let present = link.routing.variants.iter().map(|variant| {
        (
            variant.name.as_str(),
            Some((
                &variant.target,
                (variant.weight > 0).then(|| percent(variant.weight.into(), all_weights)),
            )),
        )
    });
    let removed = (counted.iter().map(|share| (share.name.as_str(), None))).filter(|(name, _)| {
        link.routing.variants.iter().all(|variant| variant.name.as_str() != *name)
    });
    let result = |(name, plan)| {
        let clicks =
            counted.iter().find(|share| share.name == name).map_or(0, |share| share.clicks);
        VariantResult { name, plan, clicks, share: percent(clicks, all_clicks) }
    };
    present.chain(removed).map(result).collect()
}
