//! Sharing a report, and the list of those that are shared.

use askama::Template;
use jiff::SignedDuration;
use linnet_clicks::Filters;
use linnet_domain::Share;
use linnet_http::Segment;
use linnet_wire::ShareRequest;

use crate::analytics;
use crate::pager::Pager;
use crate::reply::{Done, Outcome, render};
use crate::request::{Fields, PageContext};

const LIST: &str = "/app/shares";

#[derive(Template)]
#[template(path = "shares/list.html")]
struct SharesPage<'a> {
    context: &'a PageContext,
    shares: Vec<Share>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "shares/made.html")]
struct MadePage<'a> {
    context: &'a PageContext,
    share: Share,
    address: String,
}

pub async fn list(context: PageContext) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    let read = async |cursor: Option<String>| {
        service.analytics().shares(caller, chosen_workspace.as_deref(), cursor.as_deref()).await
    };
    let (shares, pager) = Pager::read(&context, LIST, &Fields::default(), read).await?;
    render(&SharesPage { context: &context, shares, pager })
}

pub async fn create(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, chosen_workspace, .. } = &context;
    let is_shared = |name: &str| {
        Filters::DIMENSIONS.iter().any(|each| each.into_str() == name)
            || (sent.has("fixed") && ["from", "to"].contains(&name))
    };
    let life = sent.text("life").parse::<u16>().ok();
    let request = ShareRequest {
        code: sent.given("code"),
        domain: sent.given("link_domain"),
        filters: Some(sent.pairs().iter().filter(|(name, _)| is_shared(name)).cloned().collect()),
        expires_at: life.map(|days| {
            (service.now() + SignedDuration::from_hours(24 * i64::from(days))).to_string()
        }),
    };
    let (share, address) =
        service.analytics().share(caller, chosen_workspace.as_deref(), request).await?;
    render(&MadePage { context: &context, share, address })
}

pub async fn revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    let PageContext { service, caller, chosen_workspace, .. } = &context;
    service.analytics().revoke_share(caller, chosen_workspace.as_deref(), &id).await?;
    Done::Unshared.then_show(LIST)
}
