//! The queue of abuse reports. Each decision also closes its report.

use std::collections::BTreeMap;

use askama::Template;
use linnet_domain::{Host, Status, Target};
use linnet_service::{LinkName, ReviewedReport};

use crate::filters;
use crate::pager::Pager;
use crate::pages::links::switches::set_blocked;
use crate::reply::done::Done;
use crate::reply::outcome::{Outcome, render};
use crate::request::context::PageContext;
use crate::request::fields::Fields;
use crate::request::link_path::LinkPath;

const MAX_SITES: usize = 4;

#[derive(Template)]
#[template(path = "settings/abuse.html")]
struct AbusePage<'a> {
    context: &'a PageContext,
    reports: Vec<ReviewedReport>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    let page = context
        .service
        .moderation()
        .abuse_reports(&context.caller, Pager::cursor(&context))
        .await?;
    let pager = Pager::new(&context, "/app/abuse", &Fields::default(), page.next.as_ref());
    render(&AbusePage { context: &context, reports: page.items, pager })
}

/// The report goes last, so it stays in the queue if the block fails.
pub async fn decide(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let done = if sent.has("block") {
        let link = LinkName { code: sent.text("code").to_owned(), domain: sent.given("domain") };
        set_blocked(&context, &link, true).await?;
        Done::Blocked
    } else if let Some(host) = sent.given("deny") {
        service.moderation().deny_hosts(caller, &[host]).await?;
        Done::Denied
    } else {
        Done::Dismissed
    };
    service.moderation().close_abuse_report(caller, sent.text("id")).await?;
    done.then_show("/app/abuse")
}

/// Each site that the link leads to, with one of its addresses there.
fn sites(reviewed: &ReviewedReport) -> BTreeMap<Host, &Target> {
    reviewed.targets.iter().filter_map(|target| Some((target.host()?, target))).collect()
}
