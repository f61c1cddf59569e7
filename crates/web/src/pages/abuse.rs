//! The queue of abuse reports. Each decision also closes its report.

use std::collections::BTreeMap;

use askama::Template;
use linnet_domain::{Host, Status, Target};
use linnet_service::{LinkName, ReviewedReport};

use super::switches::set_blocked;
use crate::fields::Fields;
use crate::filters;
use crate::link_path::LinkPath;
use crate::outcome::{Done, Outcome, render};
use crate::pager::Pager;
use crate::visit::Visit;

const MAX_SITES: usize = 4;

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
    let done = if sent.has("block") {
        let link = LinkName { code: sent.text("code").to_owned(), domain: sent.given("domain") };
        set_blocked(&visit, &link, true).await?;
        Done::BLOCKED
    } else if let Some(host) = sent.given("deny") {
        service.deny_hosts(caller, &[host]).await?;
        Done::DENIED
    } else {
        Done::DISMISSED
    };
    service.close_abuse_report(caller, sent.text("id")).await?;
    done.then_show("/app/abuse")
}

/// Each site that the link leads to, with one of its addresses there.
fn sites(reviewed: &ReviewedReport) -> BTreeMap<Host, &Target> {
    reviewed.targets.iter().filter_map(|target| Some((target.host()?, target))).collect()
}
