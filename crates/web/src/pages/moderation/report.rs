//! Where anyone reports a link. A preview page's form comes here too.

use askama::Template;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use linnet_domain::Brand;
use linnet_http::Network;
use linnet_service::ErrorKind;
use linnet_visitor_pages::Notice;

use crate::forms::Form;
use crate::reply::{Outcome, render};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    context: &'a PageContext,
    /// `None` once the report is made.
    form: Option<&'a Form>,
}

pub async fn show(context: PageContext) -> Outcome {
    render(&ReportPage { context: &context, form: Some(&Form::default()) })
}

pub async fn submit(
    Network(network): Network,
    headers: HeaderMap,
    context: PageContext,
) -> Outcome {
    let sent = &context.sent;
    match context
        .service
        .moderation()
        .report_abuse(network, sent.text("short_url"), sent.text("reason"))
        .await
    {
        Ok(()) if sent.has("from_preview") => {
            Ok(Notice::Reported.show(&Brand::default(), &headers))
        }
        Ok(()) => {
            let thanks = render(&ReportPage { context: &context, form: None })?;
            Ok((StatusCode::ACCEPTED, thanks).into_response())
        }
        Err(error) => {
            let form = match error.kind() {
                ErrorKind::LinkNotFound => {
                    Form::faulted(sent.clone(), "short_url", "there is no such link")
                }
                _ => Form::refused(sent.clone(), error)?,
            };
            form.send(&ReportPage { context: &context, form: Some(&form) })
        }
    }
}
