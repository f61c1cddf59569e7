//! Shlink's REST API, version 3.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use linnet_wire::PastVisit;
use serde::Deserialize;
use serde_json::Value;

use super::{Object, OldService, Page, if_offered, number_at};

const PAGE_SIZE: &str = "500";
/// With this, a page of visits fits in one request to Linnet.
const MAX_TEXT_BYTES: usize = 400;

#[derive(Deserialize)]
struct Paged<T> {
    data: Vec<T>,
    pagination: Pagination,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pagination {
    pages_count: u64,
    total_items: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LinksReply {
    short_urls: Paged<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RulesReply {
    redirect_rules: Value,
}

#[derive(Deserialize)]
struct VisitsReply {
    visits: Paged<Visit>,
}

/// Of where a visitor was, only the country is read.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Visit {
    date: Timestamp,
    referer: Option<String>,
    user_agent: Option<String>,
    visit_location: Option<Location>,
    potential_bot: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    country_code: Option<String>,
}

/// One link's visits. Shlink lists the newest first, so the pages are read from the last.
pub struct Visits<'a> {
    service: &'a OldService,
    code: &'a str,
    domain: Option<&'a str>,
    /// Later visits would shift the pages.
    until: String,
    pages_left: Option<u64>,
    counts: HashMap<Date, u32>,
}

pub(super) async fn page(service: &OldService, place: Option<&str>) -> Result<Page> {
    let number = number_at(place, 1)?;
    // Many links can share a date, and their order would then differ from page to page.
    let query =
        [("page", &*number.to_string()), ("itemsPerPage", PAGE_SIZE), ("orderBy", "shortCode-ASC")];
    let LinksReply { short_urls } = service.get(&["rest", "v3", "short-urls"], &query).await?;
    let Paged { data: mut links, pagination } = short_urls;
    for link in &mut links {
        let rules = rules_of(service, link).await?;
        link.extend(rules.map(|rules| ("redirectRules".to_owned(), rules)));
    }
    let next = (number < pagination.pages_count).then(|| (number + 1).to_string());
    Ok(Page { links, total: Some(pagination.total_items), next })
}

/// `None` from a Shlink that is too old to have rules.
async fn rules_of(service: &OldService, link: &Object) -> Result<Option<Value>> {
    let text = |field| link.get(field).and_then(Value::as_str);
    let path =
        ["rest", "v3", "short-urls", text("shortCode").unwrap_or_default(), "redirect-rules"];
    let query: Vec<_> = text("domain").map(|domain| ("domain", domain)).into_iter().collect();
    let reply: Option<RulesReply> = match link.get("hasRedirectRules").and_then(Value::as_bool) {
        Some(false) => return Ok(Some(Value::Array(Vec::new()))),
        Some(true) => Some(service.get(&path, &query).await?),
        None if link.contains_key("deviceLongUrls") => None,
        None => if_offered(service.get(&path, &query).await)?,
    };
    Ok(reply.map(|reply| reply.redirect_rules))
}

impl<'a> Visits<'a> {
    pub fn of(service: &'a OldService, code: &'a str, domain: Option<&'a str>) -> Self {
        let until = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S+00:00").to_string();
        Self { service, code, domain, until, pages_left: None, counts: HashMap::new() }
    }

    /// The oldest that are left.
    pub async fn next_page(&mut self) -> Result<Option<Vec<PastVisit>>> {
        let mut number = self.pages_left.unwrap_or(1);
        if number == 0 {
            return Ok(None);
        }
        let mut page = self.ask(number).await?;
        if self.pages_left.is_none() && page.pagination.pages_count > 1 {
            number = page.pagination.pages_count;
            page = self.ask(number).await?;
        }
        self.pages_left = Some(number - 1);
        Ok(Some(page.data.into_iter().rev().map(|visit| self.numbered(visit)).collect()))
    }

    async fn ask(&self, page: u64) -> Result<Paged<Visit>> {
        let page = page.to_string();
        let mut query =
            vec![("page", &*page), ("itemsPerPage", PAGE_SIZE), ("endDate", &self.until)];
        query.extend(self.domain.map(|domain| ("domain", domain)));
        let path = ["rest", "v3", "short-urls", self.code, "visits"];
        Ok(self.service.get::<VisitsReply>(&path, &query).await?.visits)
    }

    fn numbered(&mut self, visit: Visit) -> PastVisit {
        let count = self.counts.entry(TimeZone::UTC.to_datetime(visit.date).date()).or_default();
        *count += 1;
        let cut = |text: String| {
            text[..text.floor_char_boundary(MAX_TEXT_BYTES)].replace(char::is_control, "")
        };
        PastVisit {
            at: visit.date,
            number: *count,
            referrer: visit.referer.map(cut),
            user_agent: visit.user_agent.map(cut),
            country: visit.visit_location.and_then(|location| location.country_code).map(cut),
            bot: visit.potential_bot,
        }
    }
}
