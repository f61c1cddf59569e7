//! What an address says about the links to show: its filters, whose links, and their order.

use std::borrow::Borrow;

use jiff::SignedDuration;
use linnet_domain::{HealthStatus, Status};
use linnet_wire::{ArchivedLinks, LinkOrder, LinksQuery};

use crate::forms::pasted;
use crate::request::{Fields, PageContext};

pub const EXPIRING_DAYS: i64 = 14;
/// Those that the list always shows. `tag` is one too, and may be repeated.
const MAIN: [&str; 4] = ["q", "status", "health", "domain"];
/// Those that are folded away until one is used.
pub const FURTHER: [&str; 7] =
    ["archived", "clicked", "created_by", "from", "to", "host", "import_run"];
/// Root's ways to look beyond its chosen workspace.
const SCOPES: [&str; 2] = ["anonymous", "all"];
/// Each with its name in the address, and its label.
const ORDERS: [(LinkOrder, &str, &str); 4] = [
    (LinkOrder::Newest, "newest", "Newest first"),
    (LinkOrder::Oldest, "oldest", "Oldest first"),
    (LinkOrder::Clicks, "clicks", "Most clicked"),
    (LinkOrder::Code, "code", "A to Z"),
];

/// Each order's name and label. The one that the list has unless it is told comes first, with no name.
pub fn orders(query: &Fields) -> Vec<(&'static str, &'static str)> {
    let usual =
        if query.text("health") == "broken" { LinkOrder::Clicks } else { LinkOrder::Newest };
    let is_unsaid = |order, name| order == usual && query.text("sort") != name;
    let mut all =
        ORDERS.map(|(order, name, label)| (if is_unsaid(order, name) { "" } else { name }, label));
    all.sort_by_key(|(name, _)| !name.is_empty());
    all.into()
}

pub fn health_word(status: impl Borrow<HealthStatus>) -> &'static str {
    match status.borrow() {
        HealthStatus::Ok => "working",
        HealthStatus::Unknown => "unclear",
        HealthStatus::Broken => "broken",
    }
}

/// What shows the same list at another address.
pub fn of(query: &Fields) -> Fields {
    let named = MAIN.iter().chain(&FURTHER).chain(&["sort"]);
    named
        .fold(scope(query), |kept, name| kept.with_all(name, query.given(name)))
        .with_all("tag", tags(query))
}

pub fn is_filtered(query: &Fields) -> bool {
    MAIN.iter().chain(&FURTHER).any(|name| query.given(name).is_some())
        || tags(query).next().is_some()
}

pub fn scope(query: &Fields) -> Fields {
    let chosen = SCOPES.into_iter().find(|name| query.has(name));
    chosen.map_or_else(Fields::default, |name| Fields::default().with(name, "on"))
}

pub fn tags(query: &Fields) -> impl Iterator<Item = &str> {
    query.all("tag").map(str::trim).filter(|tag| !tag.is_empty())
}

/// Besides the API's statuses, there is `expiring`.
pub fn request(context: &PageContext, criteria: &Fields) -> LinksQuery {
    let is_expiring = criteria.text("status") == "expiring";
    let soon = context.service.now() + SignedDuration::from_hours(24 * EXPIRING_DAYS);
    LinksQuery {
        workspace: context.chosen_workspace.clone().filter(|_| !criteria.has("all")),
        all_workspaces: Some(criteria.has("all")),
        anonymous: Some(criteria.has("anonymous")),
        q: criteria.given("q"),
        tag: tags(criteria).map(str::to_owned).collect(),
        domain: criteria.given("domain"),
        status: if is_expiring {
            Some(Status::Active.to_string())
        } else {
            criteria.given("status")
        },
        expires_before: is_expiring.then(|| soon.to_string()),
        archived: match criteria.text("archived") {
            "true" => Some(ArchivedLinks::Only),
            "any" => Some(ArchivedLinks::Any),
            _ => None,
        },
        clicked: criteria.text("clicked").parse().ok(),
        created_by: criteria.given("created_by"),
        created_after: criteria.given("from").map(|day| context.time.read_day(day, 0)),
        created_before: criteria.given("to").map(|day| context.time.read_day(day, 1)),
        host: criteria.given("host").map(|text| pasted::host(&text)),
        health: criteria.given("health"),
        import_run: criteria.given("import_run"),
        sort: ORDERS
            .iter()
            .find(|(_, name, _)| *name == criteria.text("sort"))
            .map(|&(order, ..)| order),
        ..LinksQuery::default()
    }
}
