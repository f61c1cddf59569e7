//! How the workspace is doing.

use std::collections::BTreeSet;

use askama::Template;
use axum::Extension;
use futures_util::future::try_join_all;
use linnet_archive::Archive;
use linnet_clicks::Filters;
use linnet_domain::{Calendar, Dimension, Link, Tag};
use linnet_service::{ErrorKind, Filter, LinkDetails, Matches, Result, TopLink};
use linnet_wire::{ArchivedLinks, LinksQuery};

use crate::analytics::{self, Period, ReportView, filters_in};
use crate::filters;
use crate::pages::links::criteria;
use crate::reply::{Failure, Outcome};
use crate::request::{Fields, LinkPath, PageContext};

const TOP_LINKS: usize = 10;
const MORE_TOP_LINKS: usize = 100;
const LINKS_SHOWN: usize = 8;

#[derive(Template)]
#[template(path = "overview.html")]
struct OverviewPage<'a> {
    context: &'a PageContext,
    view: ReportView<'a>,
    calendar: Calendar,
    /// One for each top link. Its clicks outlast its row.
    links: Vec<Option<Link>>,
    /// `None` while the index is being built.
    expiring: Option<Matches<Link>>,
    /// The newest links, whose tags the filter suggests.
    newest: Option<Matches<Link>>,
    /// The most clicked first.
    broken: Option<Matches<LinkDetails>>,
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
        let calendar = &self.calendar;
        let zone = self.context.time.zone_name();
        (self.context.may_administer()
            && calendar.changes.is_empty()
            && zone != calendar.zone_name())
        .then_some(zone)
    }

    fn may_have_more_top_links(&self) -> bool {
        self.links.len() == TOP_LINKS && !self.context.query.has("top")
    }

    /// The link's page, for the same days and filters.
    fn page_of(&self, top: &TopLink) -> String {
        let Period { days, filters, .. } = &self.view.period;
        let path = LinkPath::of(&top.link);
        path.query()
            .and(days)
            .and(&filters.clone().without_all(&["tag", "domain"]))
            .at(&path.path(""))
    }
}

pub(super) async fn period(context: &PageContext) -> Result<(Period, Calendar), Failure> {
    let PageContext { service, caller, query, chosen_workspace, .. } = context;
    let (_, calendar) = service.analytics().calendar(caller, chosen_workspace.as_deref()).await?;
    let filters = filters_in(query, &Filters::DIMENSIONS, &[])?;
    let period = Period::new(
        context,
        "/app/overview".to_owned(),
        Fields::default(),
        filters,
        calendar.zone(),
    )?;
    Ok((period, calendar))
}

pub async fn show(Extension(archive): Extension<Archive>, context: PageContext) -> Outcome {
    let PageContext { service, caller, query, chosen_workspace, .. } = &context;
    let (period, calendar) = period(&context).await?;
    let top = if query.has("top") { MORE_TOP_LINKS } else { TOP_LINKS };
    let reports = service
        .analytics()
        .workspace_report(
            caller,
            &archive,
            chosen_workspace.as_deref(),
            Some(top),
            &period.request(),
        )
        .await?;
    let links = try_join_all(reports.top_links.iter().map(|top| link_of(&context, top))).await?;

    let soon =
        criteria::request(&context, &period.filters.only(&["tag"]).with("status", "expiring"));
    let soon = LinksQuery { limit: Some(LINKS_SHOWN), ..soon };
    let archived = Some(ArchivedLinks::Any);
    let all = LinksQuery { workspace: chosen_workspace.clone(), archived, ..LinksQuery::default() };
    let broken =
        criteria::request(&context, &period.filters.only(&["tag"]).with("health", "broken"));
    let broken = LinksQuery { limit: Some(LINKS_SHOWN), ..broken };
    let (broken, expiring, newest) = tokio::join!(
        service.links().list(caller, &broken),
        service.links().soonest_to_expire(caller, &soon),
        service.links().find(caller, &all, Filter::everything())
    );
    let page = OverviewPage {
        context: &context,
        view: ReportView::new(&context, period, reports),
        calendar,
        links,
        // The reports need no index.
        expiring: ErrorKind::IndexBuilding.to_none(expiring)?,
        newest: ErrorKind::IndexBuilding.to_none(newest)?,
        broken: ErrorKind::IndexBuilding.to_none(broken)?,
    };
    page.view.period.form.send(&page)
}

async fn link_of(context: &PageContext, top: &TopLink) -> Result<Option<Link>> {
    let found = context.service.links().reachable(&context.caller, &(&top.link).into()).await;
    Ok(ErrorKind::LinkNotFound.to_none(found)?.filter(|link| link.id == top.id))
}
