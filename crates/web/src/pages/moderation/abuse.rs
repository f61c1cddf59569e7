//! The queue of abuse reports. Each decision also closes its report.

use std::collections::BTreeSet;

use askama::Template;
use linnet_domain::{Host, Status, Target};
use linnet_http::Segment;
use linnet_service::{Decision, ErrorKind, ReviewedReport};

use super::denial::DenialPage;
use crate::filters;
use crate::pager::Pager;
use crate::reply::{Done, Outcome, render};
use crate::request::{Fields, LinkPath, PageContext};

const QUEUE: &str = "/app/abuse";
/// Of a report's addresses and sites, the queue shows this many. Its own page shows all.
const SHOWN_IN_QUEUE: usize = 4;

#[derive(Template)]
#[template(path = "moderation/queue.html")]
struct QueuePage<'a> {
    context: &'a PageContext,
    reports: Vec<ReviewedReport>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "moderation/whole_report.html")]
struct ReportPage<'a> {
    context: &'a PageContext,
    reviewed: ReviewedReport,
}

/// An address that the link had when it was reported, or has got since.
struct Address<'a> {
    target: &'a Target,
    is_served: bool,
    remark: Option<&'static str>,
}

pub async fn list(context: PageContext) -> Outcome {
    let PageContext { service, caller, .. } = &context;
    let read = async |cursor: Option<String>| {
        service.moderation().abuse_reports(caller, cursor.as_deref()).await
    };
    let (reports, pager) = Pager::read(&context, QUEUE, &Fields::default(), read).await?;
    render(&QueuePage { context: &context, reports, pager })
}

pub async fn show(Segment(id): Segment, context: PageContext) -> Outcome {
    let reviewed = context.service.moderation().abuse_report(&context.caller, &id).await?;
    render(&ReportPage { context: &context, reviewed })
}

pub async fn decide(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let (decision, done, if_changed) = match sent.given("deny") {
        Some(host) if !sent.has("confirmed") => {
            return render(&DenialPage::about(&context, &[host]).await?);
        }
        Some(host) => (Decision::Deny(host), Done::Denied, Done::DeniedButChanged),
        None if sent.has("block") => (Decision::Block, Done::Blocked, Done::ReportChanged),
        None => (Decision::Dismiss, Done::Dismissed, Done::ReportChanged),
    };
    let id = sent.text("id");
    match service.moderation().decide(caller, id, sent.text("version"), decision).await {
        Ok(()) => done.then_show(QUEUE),
        Err(error) => match error.kind() {
            ErrorKind::ReportNotFound => Done::AlreadyDecided.then_show(QUEUE),
            ErrorKind::Changed => if_changed.then_show(&format!("{QUEUE}/{id}")),
            _ => Err(error.into()),
        },
    }
}

fn most_shown(is_whole: bool) -> usize {
    if is_whole { usize::MAX } else { SHOWN_IN_QUEUE }
}

/// Those that visitors were sent to come first.
fn addresses(reviewed: &ReviewedReport) -> Vec<Address<'_>> {
    let reported = reviewed.report.evidence.iter().map(|evidence| Address {
        target: &evidence.target,
        is_served: evidence.was_served,
        remark: match evidence.has_changed(reviewed.link.as_ref()) {
            true => Some("Changed since"),
            false => (!evidence.was_served).then_some("Unused then"),
        },
    });
    let new = reviewed.new_targets().map(|target| Address {
        target,
        is_served: true,
        remark: Some("New since"),
    });
    let mut all: Vec<_> = reported.chain(new).collect();
    all.sort_by_key(|address| !address.is_served);
    all
}

/// An unused address is left out: it may name an innocent site, to get that denied.
fn sites(addresses: &[Address]) -> Vec<Host> {
    let served = addresses.iter().filter(|address| address.is_served);
    let mut known = BTreeSet::new();
    served
        .filter_map(|address| address.target.host())
        .filter(|host| known.insert(host.clone()))
        .collect()
}
