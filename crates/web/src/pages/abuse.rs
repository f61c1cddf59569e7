//! The queue of abuse reports. Each decision also closes its report.

use askama::Template;
use linnet_domain::Status;
use linnet_service::{LinkEdit, LinkName, ReviewedReport};

use crate::failure::Failure;
use crate::fields::Fields;
use crate::filters;
use crate::link_path::LinkPath;
use crate::outcome::{Done, Outcome, render};
use crate::pager::Pager;
use crate::visit::Visit;

#[derive(Template)]
#[template(path = "settings/abuse.html")]
struct AbusePage<'a> {
    visit: &'a Visit,
    reports: Vec<ReviewedReport>,
    pager: Pager,
}

pub async fn list(visit: Visit) -> Outcome {
    let page = visit.service.abuse_reports(&visit.caller, Pager::cursor(&visit)).await?;
    let pager = Pager::new(&visit, "/app/abuse", &Fields::default(), page.next.as_ref());
    render(&AbusePage { visit: &visit, reports: page.items, pager })
}

/// The report goes last, so it stays in the queue if the block fails.
pub async fn decide(visit: Visit) -> Outcome {
    let Visit { service, caller, sent, .. } = &visit;
    let done = match sent.text("decision") {
        "block" => {
            let link =
                LinkName { code: sent.text("code").to_owned(), domain: sent.given("domain") };
            let block = LinkEdit { blocked: Some(true), ..LinkEdit::default() };
            service.edit_link(caller, &link, &block).await.map(|_| Done::BLOCKED)?
        }
        "deny" => service
            .deny_hosts(caller, &[sent.text("host").to_owned()])
            .await
            .map(|_| Done::DENIED)?,
        "dismiss" => Done::DISMISSED,
        _ => return Err(Failure::not_found()),
    };
    service.close_abuse_report(caller, sent.text("id")).await?;
    done.then_show("/app/abuse")
}
