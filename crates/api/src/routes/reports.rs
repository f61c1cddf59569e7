//! Reports on a link, a tag or a workspace.

use axum::Json;
use axum::extract::State;
use linnet_clicks::{Report, Share};
use linnet_domain::Dimension;
use linnet_service::{RangeRequest, Service, TopLink, WorkspaceReport};
use linnet_wire::{
    DayReply, LinkReportQuery, ReportReply, ShareReply, TopLinkReply, UtcDaysReply,
    WorkspaceReportQuery, WorkspaceReportReply,
};

use crate::{ApiError, Authenticated, Query, Segment, link_name};

const ZONE_NOTE: &str =
    "clicks and bots are cut in tz; uniques and breakdowns are by UTC day, and cover utc_days";

/// Report on a link
#[utoipa::path(
    get, path = "/v1/links/{code}/stats", operation_id = "link_report", tag = "reports",
    params(("code" = String, Path, example = "menu"), LinkReportQuery),
    responses((status = 200, description = "The report", body = ReportReply))
)]
pub async fn of_link(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Segment(code): Segment,
    Query(LinkReportQuery { domain, code: in_query, from, to, tz }): Query<LinkReportQuery>,
) -> Result<Json<ReportReply>, ApiError> {
    let name = link_name(code, in_query, domain).map_err(ApiError)?;
    let range = RangeRequest { from, to, zone: tz };
    Ok(Json(reply(service.analytics().link_report(&caller, &name, &range).await?)))
}

/// Report on the workspace, or one tag
#[utoipa::path(
    get, path = "/v1/stats", operation_id = "workspace_report", tag = "reports",
    params(WorkspaceReportQuery),
    responses((status = 200, description = "The report", body = WorkspaceReportReply))
)]
pub async fn of_workspace(
    State(service): State<Service>,
    Authenticated(caller): Authenticated,
    Query(WorkspaceReportQuery { workspace, tag, from, to, tz }): Query<WorkspaceReportQuery>,
) -> Result<Json<WorkspaceReportReply>, ApiError> {
    let range = RangeRequest { from, to, zone: tz };
    let WorkspaceReport { report, top_links } = service
        .analytics()
        .workspace_report(&caller, workspace.as_deref(), tag.as_deref(), &range)
        .await?;
    let top_links = top_links.into_iter().map(|TopLink { link, clicks }| TopLinkReply {
        code: link.code.to_string(),
        domain: link.domain.host().map(ToString::to_string),
        clicks,
    });
    Ok(Json(WorkspaceReportReply { report: reply(report), top_links: top_links.collect() }))
}

fn reply(report: Report) -> ReportReply {
    let Report { timeline, utc_clicks, uniques, uniques_by_utc_day, mut breakdowns } = report;
    let (range, utc_days) = (&timeline.range, timeline.range.utc_days());
    let days = timeline.days.iter().map(|(&date, day)| DayReply {
        date,
        clicks: day.clicks,
        bots: day.bots,
        uniques: uniques_by_utc_day.get(&date).copied().unwrap_or(0),
    });
    let mut shares = |dimension| {
        let shares = breakdowns.remove(&dimension).into_iter().flatten();
        shares.map(|Share { name, clicks, uniques }| ShareReply { name, clicks, uniques }).collect()
    };
    ReportReply {
        from: range.from(),
        to: range.to(),
        tz: range.zone_name().to_owned(),
        clicks: timeline.clicks(),
        bots: timeline.bots(),
        uniques,
        days: days.collect(),
        countries: shares(Dimension::Country),
        referrers: shares(Dimension::Referrer),
        devices: shares(Dimension::Device),
        browsers: shares(Dimension::Browser),
        systems: shares(Dimension::System),
        variants: shares(Dimension::Variant),
        utc_days: UtcDaysReply { from: *utc_days.start(), to: *utc_days.end(), clicks: utc_clicks },
        note: (range.zone_name() != "UTC").then(|| ZONE_NOTE.to_owned()),
    }
}
