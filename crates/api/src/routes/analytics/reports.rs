//! Reports on a link, a tag or a workspace.

use axum::Json;
use linnet_clicks::{Cut, Report};
use linnet_domain::Dimension;
use linnet_service::{RangeRequest, ReportRequest, Reports, TopLink};
use linnet_wire::{
    Comparison, DayReply, HourReply, Interval, LinkReportQuery, ReportReply, ShareReply,
    TopLinkReply, TotalsReply, UtcDaysReply, WorkspaceReportQuery, WorkspaceReportReply,
};

use crate::{ApiError, Call, Query, Result, Segment, link_name};

const UTC_NOTE: &str =
    "clicks and bots are cut in tz; uniques and breakdowns are by UTC day, and cover utc_days";
const ZONE_NOTE: &str = "clicks and bots are cut in tz; uniques and breakdowns are by the days that they were counted in \
    (UTC until the workspace had a time zone), and cover utc_days";

/// Report on a link
#[utoipa::path(
    get, path = "/v1/links/{code}/stats", operation_id = "link_report", tag = "reports",
    params(("code" = String, Path, example = "menu"), LinkReportQuery),
    responses((status = 200, description = "The report", body = ReportReply))
)]
pub async fn of_link(
    Call(service, caller): Call,
    Segment(code): Segment,
    Query(query): Query<LinkReportQuery>,
) -> Result<Json<ReportReply>> {
    let LinkReportQuery { domain, code: in_query, from, to, tz, interval, compare } = query;
    let name = link_name(code, in_query, domain).map_err(ApiError)?;
    let asked = request(RangeRequest { from, to, cut: Cut::Zone(tz) }, interval, compare);
    Ok(Json(reply(&service.analytics().link_report(&caller, &name, &asked).await?, &asked)))
}

/// Report on the workspace, or one tag
#[utoipa::path(
    get, path = "/v1/stats", operation_id = "workspace_report", tag = "reports",
    params(WorkspaceReportQuery),
    responses((status = 200, description = "The report", body = WorkspaceReportReply))
)]
pub async fn of_workspace(
    Call(service, caller): Call,
    Query(query): Query<WorkspaceReportQuery>,
) -> Result<Json<WorkspaceReportReply>> {
    let WorkspaceReportQuery { workspace, tag, top, from, to, tz, interval, compare } = query;
    let asked = request(RangeRequest { from, to, cut: Cut::Zone(tz) }, interval, compare);
    let reports = service
        .analytics()
        .workspace_report(&caller, workspace.as_deref(), tag.as_deref(), top, &asked)
        .await?;
    let top_links = reports.top_links.iter().map(|TopLink { link, clicks }| TopLinkReply {
        code: link.code.to_string(),
        domain: link.domain.host().map(ToString::to_string),
        clicks: *clicks,
    });
    let default_host = service.policy().base_url.host().as_str();
    Ok(Json(WorkspaceReportReply {
        report: reply(&reports, &asked),
        top_links: top_links.collect(),
        tags: shares(&reports.report, Dimension::Tag, default_host),
        domains: shares(&reports.report, Dimension::Domain, default_host),
    }))
}

fn request(
    range: RangeRequest,
    interval: Option<Interval>,
    compare: Option<Comparison>,
) -> ReportRequest {
    ReportRequest {
        range,
        needs_hours: interval == Some(Interval::Hour),
        compares: compare.is_some(),
    }
}

fn reply(
    Reports { report, previous, freshness, .. }: &Reports,
    asked: &ReportRequest,
) -> ReportReply {
    let Report { timeline, listed_clicks, is_one_span, uniques_by_day, .. } = report;
    let range = &timeline.range;
    let counted_days = timeline.range.counted_days();
    let days = timeline.days.iter().map(|(&date, day)| DayReply {
        date,
        clicks: day.clicks,
        bots: day.bots,
        uniques: uniques_by_day.get(&date).copied().unwrap_or(0),
    });
    let hours = timeline.hours.iter().map(|(&start, hour)| HourReply {
        start,
        clicks: hour.clicks,
        bots: hour.bots,
    });
    let note = if range.was_counted_in_utc() { UTC_NOTE } else { ZONE_NOTE };
    let TotalsReply { clicks, bots, uniques } = totals(report);
    let shares = |dimension| shares(report, dimension, "");
    ReportReply {
        from: range.from(),
        to: range.to(),
        tz: range.zone_name(),
        clicks,
        bots,
        uniques,
        days: days.collect(),
        hours: asked.needs_hours.then(|| hours.collect()),
        // A day that was counted in another zone can overlap both periods, and brings all its visitors to each.
        previous: previous
            .as_ref()
            .map(totals)
            .map(|all| TotalsReply { uniques: all.uniques.min(all.clicks), ..all }),
        countries: shares(Dimension::Country),
        referrers: shares(Dimension::Referrer),
        devices: shares(Dimension::Device),
        browsers: shares(Dimension::Browser),
        systems: shares(Dimension::System),
        variants: shares(Dimension::Variant),
        rules: shares(Dimension::Rule),
        delay_seconds: freshness.usual_delay.as_secs().unsigned_abs(),
        counted_at: freshness.counted_at,
        utc_days: UtcDaysReply {
            from: *counted_days.start(),
            to: *counted_days.end(),
            clicks: *listed_clicks,
        },
        note: (!is_one_span).then(|| note.to_owned()),
    }
}

fn totals(Report { timeline, uniques, .. }: &Report) -> TotalsReply {
    TotalsReply { clicks: timeline.clicks(), bots: timeline.bots(), uniques: *uniques }
}

fn shares(report: &Report, dimension: Dimension, default_host: &str) -> Vec<ShareReply> {
    let shares = report.shares(dimension).iter().map(|share| ShareReply {
        name: share.shown_name(dimension, default_host).to_owned(),
        clicks: share.clicks,
        uniques: share.uniques,
    });
    shares.collect()
}
