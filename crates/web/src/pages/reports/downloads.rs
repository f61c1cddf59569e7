//! QR codes, and reports as CSV.

use axum::Extension;
use axum::body::HttpBody;
use axum::extract::Path;
use linnet_archive::Archive;
use linnet_clicks::{Cut, Report};
use linnet_domain::Dimension;
use linnet_http::draw_qr;
use linnet_runtime::Problem;
use linnet_service::{ClicksFilter, LinkName, RangeRequest, ReportRequest};
use linnet_wire::{ClickReply, QrFormat, QrQuery};
use serde_json::json;

use crate::analytics::{Chart, Point};
use crate::reply::download::{MAX_BYTES, attachment, sheet};
use crate::reply::{Failure, Outcome};
use crate::request::{LinkPath, PageContext};

/// About as many as fit in one download.
const MAX_CLICKS: usize = 60_000;
#[rustfmt::skip]
const CLICK_COLUMNS: &[&str] =
    &["clicked_at", "bot", "country", "referrer", "device", "browser", "system", "variant", "visitor"];

pub async fn of_link(
    LinkPath { name, .. }: LinkPath,
    Path((_, file)): Path<(String, String)>,
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    let PageContext { service, caller, .. } = &context;
    let contents = match file.as_str() {
        "qr.svg" => qr_code(&context, &name, QrFormat::Svg).await?,
        "qr.png" => qr_code(&context, &name, QrFormat::Png).await?,
        "clicks.csv" => single_clicks(&context, &archive, &name).await?,
        _ => {
            let found = service.analytics().link_report(caller, &name, &request(&context)).await?;
            report_sheet(&context, &file, &found.report)?
        }
    };
    Ok(attachment(&name.code, &file, contents))
}

pub async fn of_workspace(Path(file): Path<String>, context: PageContext) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    let tag = context.query.given("tag");
    let range = request(&context);
    let found = service
        .analytics()
        .workspace_report(caller, chosen_workspace.as_deref(), tag.as_deref(), Some(0), &range)
        .await?;
    let subject = tag.as_deref().unwrap_or(context.workspace());
    Ok(attachment(subject, &file, report_sheet(&context, &file, &found.report)?))
}

fn request(PageContext { query, .. }: &PageContext) -> ReportRequest {
    let range =
        RangeRequest { from: query.given("from"), to: query.given("to"), cut: Cut::AsCounted };
    ReportRequest { range, needs_hours: false, compares: false }
}

fn report_sheet(context: &PageContext, file: &str, report: &Report) -> Outcome {
    match file {
        "days.csv" => {
            let calendar = report.timeline.range.calendar();
            let rows = Chart::of(report, false).points.into_iter().map(|Point { start, clicks, uniques, bots }| {
                let spans = calendar.spans_of(&(start.date()..=start.date()));
                let zones: Vec<_> = spans.iter().filter_map(|(zone, _)| zone.iana_name()).collect();
                json!({"date": start.date(), "clicks": clicks, "bots": bots, "uniques": uniques, "uniques_utc_day": uniques, "time_zone": zones})
            });
            let last: &[_] = if calendar.changes.is_empty() {
                &["uniques_utc_day"]
            } else {
                &["uniques", "time_zone"]
            };
            sheet(&[&["date", "clicks", "bots"], last].concat(), rows)
        }
        "breakdowns.csv" => {
            // Links are known here only by their ids.
            let named = report.breakdowns.iter().filter(|(each, _)| **each != Dimension::Link);
            let rows = named.flat_map(|(&dimension, shares)| {
                shares.iter().map(move |share| {
                    let name = share.shown_name(dimension, context.default_host());
                    json!({"breakdown": dimension.into_str(), "name": name, "clicks": share.clicks})
                })
            });
            sheet(&["breakdown", "name", "clicks"], rows)
        }
        _ => Err(Failure::not_found()),
    }
}

/// All of them or an error, since a file that is cut short looks whole.
async fn single_clicks(context: &PageContext, archive: &Archive, link: &LinkName) -> Outcome {
    let link = Some(link.clone());
    let range = request(context).range;
    let filter = ClicksFilter { workspace: None, link, tag: None, range };
    let analytics = context.service.analytics();
    let rows = analytics.all_archived_clicks(&context.caller, archive, &filter, MAX_CLICKS).await?;
    let file = rows
        .map(|rows| sheet(CLICK_COLUMNS, rows.into_iter().map(|row| json!(ClickReply::from(row)))));
    file.transpose()?.filter(|file| file.body().size_hint().lower() <= MAX_BYTES).ok_or_else(|| {
        let detail = "these days have too many clicks for one download; choose fewer days, or use the `linnet clicks` command";
        Problem::bad_request("too_many_entries", detail).into()
    })
}

async fn qr_code(context: &PageContext, name: &LinkName, format: QrFormat) -> Outcome {
    let PageContext { service, caller, query, .. } = context;
    // The drawing refuses a number this large, and says what is allowed.
    let number = |name| query.given(name).map(|text| text.parse().unwrap_or(u32::MAX));
    let options = QrQuery {
        format,
        size: number("size"),
        margin: number("margin"),
        color: query.given("color"),
        background: query.given("background"),
        level: query.given("level"),
        ..QrQuery::default()
    };
    Ok(draw_qr(&options, &service.links().short_url(caller, name).await?)?)
}
