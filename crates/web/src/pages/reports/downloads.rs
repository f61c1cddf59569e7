//! QR codes, and reports as CSV.

use axum::Extension;
use axum::body::HttpBody;
use axum::extract::Path;
use axum::response::IntoResponse;
use linnet_archive::{Archive, Rows};
use linnet_clicks::{Figure, Report};
use linnet_domain::Dimension;
use linnet_http::qr;
use linnet_runtime::Problem;
use linnet_service::{ClicksFilter, LinkName, ReportRequest, Reports};
use serde_json::json;

use super::overview;
use crate::analytics::{Chart, Period, Point};
use crate::forms::complaint;
use crate::pages::bulk::qr_codes;
use crate::pages::links::link;
use crate::reply::download::{MAX_BYTES, attachment, sheet};
use crate::reply::{Failure, Outcome};
use crate::request::{LinkPath, PageContext};

/// About as many as fit in one download.
const MAX_CLICKS: usize = 60_000;
#[rustfmt::skip]
const CLICK_COLUMNS: &[&str] =
    &[
    "clicked_at", "bot", "country", "referrer", "device", "browser", "system", "variant", "visitor", "via",
    "utm_source", "utm_medium", "utm_campaign", "code", "domain", "external_id", "metadata",
];

pub async fn of_link(
    path: LinkPath,
    Path((_, file)): Path<(String, String)>,
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    let PageContext { service, caller, .. } = &context;
    let name = &path.name;
    let contents = match file.as_str() {
        "qr.svg" | "qr.png" => {
            let link = service.links().reachable(caller, name).await?;
            let options = qr_codes::options(&context.query, file.trim_start_matches("qr."));
            let drawn = qr::of_link(service, &link, &options).await.map_err(|error| error.0);
            if context.query.has("try") {
                return Ok(drawn
                    .err()
                    .map(|problem| complaint::about_qr(&problem))
                    .unwrap_or_default()
                    .into_response());
            }
            drawn?
        }
        _ => {
            let (period, calendar) =
                link::period(&context, &path, &service.links().reachable(caller, name).await?)
                    .await?;
            let asked = request(&period)?;
            if file == "clicks.csv" {
                single_clicks(&context, &archive, Some(name.clone()), asked).await?
            } else {
                let found = service.analytics().link_report(caller, &archive, name, &asked).await?;
                sheet_of(&context, &file, &found, calendar.changes.is_empty())?
            }
        }
    };
    Ok(attachment(&name.code, &file, contents))
}

pub async fn of_workspace(
    Path(file): Path<String>,
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    let (period, calendar) = overview::period(&context).await?;
    let asked = request(&period)?;
    let contents = if file == "clicks.csv" {
        single_clicks(&context, &archive, None, asked).await?
    } else {
        let workspace = chosen_workspace.as_deref();
        let found = service
            .analytics()
            .workspace_report(caller, &archive, workspace, Some(0), &asked)
            .await?;
        sheet_of(&context, &file, &found, calendar.changes.is_empty())?
    };
    let tag = period.filters.given("tag");
    Ok(attachment(tag.as_deref().unwrap_or(context.workspace()), &file, contents))
}

/// A page shows other days beside its complaint about the dates, which a file cannot.
pub(super) fn request(period: &Period) -> Result<ReportRequest, Problem> {
    match period.form.problem() {
        Some(problem) => Err(problem.clone()),
        None => Ok(ReportRequest { compares: false, ..period.request() }),
    }
}

fn sheet_of(context: &PageContext, file: &str, found: &Reports, has_no_zone: bool) -> Outcome {
    if file != "conversions.csv" {
        return report_sheet(context, file, &found.report, has_no_zone);
    }
    let conversions = found.conversions.as_ref().ok_or_else(Failure::not_found)?.as_ref();
    let conversions = conversions.map_err(|cause| Problem::bad_request("invalid_query", cause))?;
    let rows = conversions.totals.iter().map(|(kind, total)| {
        let currency = kind.currency.as_ref().map(ToString::to_string);
        json!({"name": kind.name.as_str(), "count": total.count, "value": total.value, "currency": currency})
    });
    sheet(&["name", "count", "value", "currency"], rows)
}

pub(super) fn report_sheet(
    context: &PageContext,
    file: &str,
    report: &Report,
    has_no_zone: bool,
) -> Outcome {
    // Only a file that needs it has this column.
    let mark = (!report.approximate.is_empty()).then_some("approximate");
    match file {
        "days.csv" => {
            let zone = report.timeline.range.zone_name();
            let is_rough = !report.is_exact(Figure::UniquesByDay);
            // A day that the report does not cover has no row, rather than no clicks.
            let days = Chart::of(report, false)
                .points
                .into_iter()
                .filter(|day| Some(day.start.date()) >= report.covers_from);
            let rows = days.map(|Point { start, clicks, uniques, bots }| {
                json!({"date": start.date(), "clicks": clicks, "bots": bots, "uniques": uniques, "uniques_utc_day": uniques, "time_zone": zone, "approximate": is_rough})
            });
            let last: &[_] =
                if has_no_zone { &["uniques_utc_day"] } else { &["uniques", "time_zone"] };
            sheet(
                &[&["date", "clicks", "bots"], last, mark.filter(|_| is_rough).as_slice()].concat(),
                rows,
            )
        }
        "breakdowns.csv" => {
            // Links are known here only by their ids.
            let named = report.breakdowns.iter().filter(|(each, _)| **each != Dimension::Link);
            let rows = named.flat_map(|(&dimension, shares)| {
                shares.iter().map(move |share| {
                    let name = share.shown_name(dimension, context.default_host());
                    json!({"breakdown": dimension.into_str(), "name": name, "clicks": share.clicks, "approximate": !report.is_exact(Figure::List(dimension))})
                })
            });
            sheet(&[&["breakdown", "name", "clicks"], mark.as_slice()].concat(), rows)
        }
        _ => Err(Failure::not_found()),
    }
}

/// All of them or an error, since a file that is cut short looks whole.
async fn single_clicks(
    context: &PageContext,
    archive: &Archive,
    link: Option<LinkName>,
    asked: ReportRequest,
) -> Outcome {
    let workspace = context.chosen_workspace.clone();
    let filter = ClicksFilter { workspace, link, filters: asked.filters, range: asked.range };
    let analytics = context.service.analytics();
    let rows = analytics.all_archived_clicks(&context.caller, archive, &filter, MAX_CLICKS).await?;
    let file = rows.map(|Rows { rows, damaged, .. }| {
        let gap =
            |file| json!({"clicked_at": format!("left out: the damaged archive file {file}")});
        sheet(
            CLICK_COLUMNS,
            damaged.into_iter().map(gap).chain(rows.into_iter().map(|row| json!(row))),
        )
    });
    file.transpose()?.filter(|file| file.body().size_hint().lower() <= MAX_BYTES).ok_or_else(|| {
        let detail = "these days have too many clicks for one download; choose fewer days, or use the `linnet clicks` command";
        Problem::bad_request("too_many_entries", detail).into()
    })
}
