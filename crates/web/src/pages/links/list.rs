//! The list of links, with its search and filters.

use std::collections::BTreeSet;

use askama::Template;
use linnet_domain::{BrandedDomain, Status, Tag};
use linnet_service::{ErrorKind, Filter, LinkDetails, LinkName, Result};
use linnet_wire::{ArchivedLinks, LinksQuery};
use strum::VariantArray;
use tokio::sync::Mutex;

use super::criteria;
use crate::filters;
use crate::pager::Pager;
use crate::pages::bulk::action::Action;
use crate::pages::bulk::selection::ticked_value;
use crate::reply::{Outcome, render};
use crate::request::{Fields, LinkPath, PageContext};

/// A workspace with no more links than this is still shown how to move in.
const FEW_LINKS: usize = 3;
const PAGE_SIZE: usize = 25;

#[derive(Template)]
#[template(path = "links/list.html")]
struct LinksPage<'a> {
    context: &'a PageContext,
    links: Vec<LinkDetails>,
    /// The link whose name was searched for, if the list lacks it.
    named: Option<LinkDetails>,
    domains: Vec<BrandedDomain>,
    pager: Pager,
    /// On all pages.
    count: u64,
    /// How many archived links would match too. It is asked only if no others do.
    archived: u64,
    /// The short URLs of this page's links that cannot be read.
    damaged: Vec<String>,
    /// Whether these links' workspace checks targets.
    is_checked: bool,
}

impl LinksPage<'_> {
    fn is_filtered(&self) -> bool {
        criteria::is_filtered(&self.context.query)
    }

    fn has_further_filters(&self) -> bool {
        !self.context.query.only(&criteria::FURTHER).is_empty()
    }

    fn is_anonymous(&self) -> bool {
        self.context.query.has("anonymous")
    }

    fn is_everyones(&self) -> bool {
        self.context.query.has("all")
    }

    fn scope(&self) -> Fields {
        criteria::scope(&self.context.query)
    }

    /// What selects the same links on another page.
    fn criteria(&self) -> Fields {
        criteria::of(&self.context.query)
    }

    /// With no filter, it is an export of the whole workspace, and so has the archived links too.
    fn export_address(&self) -> String {
        let whole = self.criteria().with_all("archived", (!self.is_filtered()).then_some("any"));
        whole.with("which", "matching").at("/app/bulk/links.csv")
    }

    fn is_just_starting(&self) -> bool {
        let is_whole =
            !self.is_filtered() && self.scope().is_empty() && self.pager.previous.is_none();
        is_whole && self.links.len() <= FEW_LINKS && self.context.may_write()
    }

    fn tags(&self) -> BTreeSet<&Tag> {
        self.links.iter().flat_map(|each| &each.link.labels.tags).collect()
    }
}

pub async fn show(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, .. } = &context;
    let kept = criteria::of(query);
    let asked = LinksQuery { limit: Some(PAGE_SIZE), ..criteria::request(&context, &kept) };
    let beside_page = Mutex::default();
    let read = async |cursor| {
        let matches = service.links().list(caller, &LinksQuery { cursor, ..asked.clone() }).await?;
        *beside_page.lock().await = (matches.count, matches.damaged);
        Ok(matches.page)
    };
    let (links, pager) = Pager::read(&context, "/app/links", &kept, read).await?;
    let (count, damaged) = beside_page.into_inner();
    let mut archived = 0;
    if count == 0 && asked.archived.is_none() {
        let hidden =
            LinksQuery { archived: Some(ArchivedLinks::Only), limit: Some(1), ..asked.clone() };
        archived = service.links().find(caller, &hidden, Filter::everything()).await?.count;
    }
    let named = match query.given("q").filter(|_| pager.previous.is_none()) {
        Some(text) => link_named(&context, &text).await?,
        None => None,
    };
    let named = named.filter(|named| links.iter().all(|each| each.link.id != named.link.id));

    let domains = service.domains().list(caller, asked.workspace.as_deref()).await?;
    let is_checked = criteria::scope(query).is_empty()
        && service.checks().is_on(caller, asked.workspace.as_deref()).await?;
    render(&LinksPage {
        context: &context,
        links,
        named,
        domains,
        pager,
        count,
        archived,
        damaged,
        is_checked,
    })
}

/// A code or a whole short link is found by its key, whatever the other filters say.
async fn link_named(context: &PageContext, text: &str) -> Result<Option<LinkDetails>> {
    let name = LinkName::pasted(text).unwrap_or_else(|| LinkName {
        code: text.trim_start_matches('/').to_owned(),
        domain: None,
    });
    let found = ErrorKind::LinkNotFound
        .to_none(context.service.links().details(&context.caller, &name).await);
    // The list itself names a damaged one.
    Ok(ErrorKind::DamagedData.to_none(found)?.flatten())
}
