//! The list of links, with its search and filters.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use askama::Template;
use jiff::SignedDuration;
use linnet_domain::{BrandedDomain, Lookup, Page, Status, Tag};
use linnet_service::{ErrorKind, LinkDetails, LinkName, Result};
use linnet_wire::{LinkOrder, LinksQuery};
use strum::VariantArray;

use crate::filters;
use crate::pager::Pager;
use crate::pages::bulk::action::Action;
use crate::pages::bulk::selection::ticked_value;
use crate::reply::{Outcome, render};
use crate::request::{Fields, LinkPath, PageContext};

pub const EXPIRING_DAYS: i64 = 14;
const FILTERS: [&str; 4] = ["q", "status", "tag", "domain"];
/// Root's ways to look beyond its chosen workspace.
const SCOPES: [&str; 2] = ["anonymous", "all"];
/// Each with its name in the address, and its label.
const ORDERS: [(LinkOrder, &str, &str); 4] = [
    (LinkOrder::Newest, "", "Newest first"),
    (LinkOrder::Oldest, "oldest", "Oldest first"),
    (LinkOrder::Clicks, "clicks", "Most clicked"),
    (LinkOrder::Code, "code", "A to Z"),
];
/// A workspace with no more links than this is still shown how to move in.
const FEW_LINKS: usize = 3;
const PAGE_SIZE: usize = 25;
/// The use case examines a bounded stretch of links in a call, and a person expects a full page.
const TIME_FOR_A_PAGE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Template)]
#[template(path = "links/list.html")]
struct LinksPage<'a> {
    context: &'a PageContext,
    links: Vec<LinkDetails>,
    /// The link whose name was searched for, if the list lacks it.
    named: Option<LinkDetails>,
    domains: Vec<BrandedDomain>,
    pager: Pager,
    /// How many of the newest links were sorted, if that was not all.
    ranked_only: Option<usize>,
}

impl LinksPage<'_> {
    fn is_filtered(&self) -> bool {
        FILTERS.iter().any(|name| self.context.query.given(name).is_some())
    }

    fn is_anonymous(&self) -> bool {
        self.context.query.has("anonymous")
    }

    fn is_everyones(&self) -> bool {
        self.context.query.has("all")
    }

    fn scope(&self) -> Fields {
        scope(&self.context.query)
    }

    /// What selects the same links on another page.
    fn filters(&self) -> Fields {
        filters(&self.context.query)
    }

    fn is_just_starting(&self) -> bool {
        let is_whole = self.filters().is_empty() && self.pager.previous.is_none();
        is_whole && self.links.len() <= FEW_LINKS && self.context.may_write()
    }

    fn tags(&self) -> BTreeSet<&Tag> {
        self.links.iter().flat_map(|each| &each.link.labels.tags).collect()
    }
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, .. } = &context;
    let order = ORDERS[1..].iter().find(|(_, name, _)| *name == query.text("sort"));
    let kept = filters(query).with_all("sort", order.map(|(_, name, _)| name));
    let sort = order.map(|&(order, ..)| order);
    let asked = request(&context, &kept);
    let ranked_only = OnceLock::new();
    let read = async |cursor| {
        let asked = LinksQuery { cursor, limit: Some(PAGE_SIZE), sort, ..asked.clone() };
        if matches!(sort, None | Some(LinkOrder::Oldest)) {
            return full_page(&context, asked).await;
        }
        let ranking = service.links().list_sorted(caller, &asked).await?;
        ranked_only.get_or_init(|| ranking.ranked_only);
        Ok(ranking.page)
    };
    let (links, pager) = Pager::read(&context, "/app/links", &kept, read).await?;
    let named = match query.given("q").filter(|_| pager.previous.is_none()) {
        Some(text) => link_named(&context, &text).await?,
        None => None,
    };
    let named = named.filter(|named| links.iter().all(|each| each.link.id != named.link.id));

    let domains = service.domains().list(caller, asked.workspace.as_deref()).await?;
    render(&LinksPage {
        context: &context,
        links,
        named,
        domains,
        pager,
        ranked_only: ranked_only.into_inner().flatten(),
    })
}

pub fn filters(query: &Fields) -> Fields {
    FILTERS.iter().fold(scope(query), |kept, name| kept.with_all(name, query.given(name)))
}

fn scope(query: &Fields) -> Fields {
    let chosen = SCOPES.into_iter().find(|name| query.has(name));
    chosen.map_or_else(Fields::default, |name| Fields::default().with(name, "on"))
}

/// Besides the API's statuses, there is `expiring`.
pub fn request(context: &PageContext, filters: &Fields) -> LinksQuery {
    let is_expiring = filters.text("status") == "expiring";
    let soon = context.service.now() + SignedDuration::from_hours(24 * EXPIRING_DAYS);
    LinksQuery {
        workspace: context.chosen_workspace.clone().filter(|_| !filters.has("all")),
        all_workspaces: Some(filters.has("all")),
        anonymous: Some(filters.has("anonymous")),
        q: filters.given("q"),
        tag: filters.given("tag"),
        domain: filters.given("domain"),
        status: if is_expiring {
            Some(Status::Active.to_string())
        } else {
            filters.given("status")
        },
        expires_before: is_expiring.then(|| soon.to_string()),
        ..LinksQuery::default()
    }
}

async fn full_page(context: &PageContext, mut asked: LinksQuery) -> Result<Page<LinkDetails>> {
    let mut page = Page { items: Vec::new(), next: None };
    let deadline = context.service.deadline_in(TIME_FOR_A_PAGE);
    loop {
        asked.limit = Some(PAGE_SIZE - page.items.len());
        let stretch = context.service.links().list(&context.caller, &asked).await?;
        page.items.extend(stretch.items);
        page.next = stretch.next;
        asked.cursor = page.next.as_ref().map(ToString::to_string);
        if page.next.is_none() || page.items.len() == PAGE_SIZE || deadline.has_passed() {
            return Ok(page);
        }
        tokio::task::yield_now().await;
    }
}

/// A code or a whole short link is found by its key, however old it is.
async fn link_named(context: &PageContext, text: &str) -> Result<Option<LinkDetails>> {
    let pasted = Lookup::from_short_url(text).and_then(|(host, lookup)| {
        Some(LinkName { code: lookup.into_code()?.to_string(), domain: Some(host.to_string()) })
    });
    let name = pasted.unwrap_or_else(|| LinkName {
        code: text.trim_start_matches('/').to_owned(),
        domain: None,
    });
    match context.service.links().details(&context.caller, &name).await {
        Err(error) if error.kind() == ErrorKind::LinkNotFound => Ok(None),
        found => found.map(Some),
    }
}
