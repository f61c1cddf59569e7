//! How the workspace, or one tag, is doing.

use std::collections::BTreeSet;

use askama::Template;
use futures_util::future::try_join_all;
use linnet_clicks::Report;
use linnet_domain::{Dimension, Link, Tag, Title};
use linnet_service::{ErrorKind, Filter, Freshness, Matches, Reports, Result, TopLink};
use linnet_wire::{ArchivedLinks, LinksQuery};

use crate::analytics::{self, Chart, Period};
use crate::filters;
use crate::pages::links::criteria;
use crate::reply::Outcome;
use crate::request::{LinkPath, PageContext};

const TOP_LINKS: usize = 10;
const MORE_TOP_LINKS: usize = 100;
const EXPIRING_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage<'a> {
    context: &'a PageContext,
    period: &'a Period,
    report: &'a Report,
    previous: Option<Report>,
    freshness: Freshness,
    chart: Chart,
    top_links: Vec<(TopLink, Option<Title>)>,
    /// `None` while the index is being built.
    expiring: Option<Matches<Link>>,
    /// The newest links, whose tags the filter suggests.
    newest: Option<Matches<Link>>,
}

impl OverviewPage<'_> {
    fn tags(&self) -> BTreeSet<&Tag> {
        let links = self.newest.iter().flat_map(|newest| &newest.page.items);
        links.flat_map(|link| &link.labels.tags).collect()
    }

    fn may_have_links(&self) -> bool {
        self.newest.as_ref().is_none_or(|newest| newest.count > 0)
    }

    /// The browser's zone, if an admin might want the workspace's days cut in it.
    fn zone_to_offer(&self) -> Option<&str> {
        let calendar = self.period.range.calendar();
        let zone = self.context.time.zone_name();
        (self.context.may_administer()
            && calendar.changes.is_empty()
            && zone != calendar.zone_name())
        .then_some(zone)
    }

    fn may_have_more_top_links(&self) -> bool {
        self.top_links.len() == TOP_LINKS && !self.context.query.has("top")
    }

    /// Against the busiest link's, in per cent.
    fn bar_length(&self, top: &TopLink) -> u64 {
        let most = self.top_links.first().map_or(0, |(busiest, _)| busiest.clicks);
        analytics::percent(top.clicks, most).max(1)
    }
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, chosen_workspace, .. } = &context;
    let (_, calendar) = service.analytics().calendar(caller, chosen_workspace.as_deref()).await?;
    let period = Period::new(&context, "/app/overview".to_owned(), query.only(&["tag"]), calendar)?;
    let top = if query.has("top") { MORE_TOP_LINKS } else { TOP_LINKS };
    let tag = query.given("tag");
    let range = period.request();
    let Reports { report, previous, freshness, top_links } = service
        .analytics()
        .workspace_report(caller, chosen_workspace.as_deref(), tag.as_deref(), Some(top), &range)
        .await?;
    let titled: Vec<_> = top_links.into_iter().map(|top| with_title(&context, top)).collect();

    let soon = criteria::request(&context, &period.kept.clone().with("status", "expiring"));
    let soon = LinksQuery { limit: Some(EXPIRING_SHOWN), ..soon };
    let archived = Some(ArchivedLinks::Any);
    let all = LinksQuery { workspace: chosen_workspace.clone(), archived, ..LinksQuery::default() };
    let (expiring, newest) = tokio::join!(
        service.links().soonest_to_expire(caller, &soon),
        service.links().find(caller, &all, Filter::everything())
    );
    period.form.send(&OverviewPage {
        context: &context,
        period: &period,
        report: &report,
        previous,
        freshness,
        chart: Chart::of(&report, period.by_hour),
        top_links: try_join_all(titled).await?,
        // The reports need no index.
        expiring: ErrorKind::IndexBuilding.to_none(expiring)?,
        newest: ErrorKind::IndexBuilding.to_none(newest)?,
    })
}

/// A link's clicks outlast its row.
async fn with_title(context: &PageContext, top: TopLink) -> Result<(TopLink, Option<Title>)> {
    let found = context.service.links().reachable(&context.caller, &(&top.link).into()).await;
    Ok((top, ErrorKind::LinkNotFound.to_none(found)?.and_then(|link| link.labels.title)))
}
