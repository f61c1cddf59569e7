//! Where anyone reports a link. A preview page's form comes here too.

use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use linnet_api::Network;
use linnet_service::ServiceError;

use crate::form::Form;
use crate::outcome::{Outcome, render};
use crate::visit::Visit;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    visit: &'a Visit,
    /// `None` once the report is made.
    form: Option<&'a Form>,
}

pub async fn show(visit: Visit) -> Outcome {
    render(&ReportPage { visit: &visit, form: Some(&Form::default()) })
}

pub async fn submit(Network(network): Network, visit: Visit) -> Outcome {
    let sent = &visit.sent;
    match visit.service.report_abuse(network, sent.text("short_url"), sent.text("reason")).await {
        Ok(()) => {
            let thanks = render(&ReportPage { visit: &visit, form: None })?;
            Ok((StatusCode::ACCEPTED, thanks).into_response())
        }
        Err(error) => {
            let form = match error {
                ServiceError::LinkNotFound => {
                    Form::faulted(sent.clone(), "short_url", "there is no such link")
                }
                _ => Form::refused(sent.clone(), error)?,
            };
            form.send(&ReportPage { visit: &visit, form: Some(&form) })
        }
    }
}
