//! A shared report, as someone without a key reads it.

use askama::Template;
use axum::Extension;
use axum::extract::Path;
use linnet_archive::Archive;
use linnet_clicks::DateRange;
use linnet_domain::{Dimension, Secret};
use linnet_service::{LinkLabel, ReportRequest, SHARE_PATH, ServiceError, SharedReport};

use super::downloads;
use crate::analytics::{self, Period, ReportView, filters_in};
use crate::filters;
use crate::reply::download::attachment;
use crate::reply::{Failure, Outcome};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "shares/report.html")]
struct SharedPage<'a> {
    context: &'a PageContext,
    view: ReportView<'a>,
    title: String,
    filters: Vec<String>,
    has_fixed_days: bool,
    /// `None` in the report of one link.
    top_names: Option<Vec<LinkLabel>>,
}

pub async fn show(Extension(archive): Extension<Archive>, context: PageContext) -> Outcome {
    // It shows the same to everyone who has the address, signed in or not.
    let context = PageContext { session: None, caller: context.stranger.clone(), ..context };
    let page = read(&context, &archive).await?;
    page.view.period.form.send(&page)
}

pub async fn download(
    Path(file): Path<String>,
    Extension(archive): Extension<Archive>,
    context: PageContext,
) -> Outcome {
    let view = read(&context, &archive).await?.view;
    downloads::request(&view.period)?;
    Ok(attachment("report", &file, downloads::report_sheet(&context, &file, &view.report, false)?))
}

async fn read<'a>(context: &'a PageContext, archive: &Archive) -> Result<SharedPage<'a>, Failure> {
    let analytics = context.service.analytics();
    let share = analytics.share_behind(&Secret::offered(context.query.text("report"))).await?;
    let fixed = ReportRequest::of_share(&share);
    let zone = analytics.calendar_of(Some(&share.workspace)).await?.zone();
    let range =
        DateRange::parse(&fixed.range, zone, context.service.now()).map_err(ServiceError::from)?;
    let none = filters_in(&context.query, &[], &["report"])?;
    let mut period = Period::new(
        context,
        SHARE_PATH.to_owned(),
        context.query.only(&["report"]),
        none,
        range.zone().clone(),
    )?;
    let has_fixed_days = fixed.range.has_dates();
    if has_fixed_days {
        period.range = range;
    }

    let SharedReport { reports, name, top_names } =
        analytics.shared_report(archive, &share, period.request().range).await?;
    Ok(SharedPage {
        context,
        view: ReportView { is_shared: true, ..ReportView::new(context, period, reports) },
        title: name
            .as_ref()
            .map_or("Clicks".to_owned(), |name| format!("Clicks on {}", short_name(context, name))),
        filters: fixed
            .filters
            .iter()
            .map(|(name, value)| analytics::describe_filter(name, value))
            .collect(),
        has_fixed_days,
        top_names: name.is_none().then_some(top_names),
    })
}

fn short_name(context: &PageContext, label: &LinkLabel) -> String {
    label.key.as_ref().map_or("a private link".to_owned(), |key| context.short_name(key))
}
