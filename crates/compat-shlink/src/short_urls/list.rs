//! Listing links.

use axum::Json;
use jiff::Timestamp;
use linnet_domain::{Domain, Host, Link, Tag, Title};
use linnet_service::{CountedLink, LinkSelection, Selected};
use serde_json::json;

use super::describe;
use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;
use crate::paging::{Order, Paging, SortKey};
use crate::tags;

const ORDERS: [&str; 6] =
    ["dateCreated", "shortCode", "longUrl", "title", "visits", "nonBotVisits"];

struct Filter {
    /// In lower case.
    search: Option<String>,
    tags: Option<TagFilter>,
    excluded_tags: Option<TagFilter>,
    domain: Option<Domain>,
    made_from: Option<Timestamp>,
    made_until: Option<Timestamp>,
    /// Links that have ended by then are left out.
    live_at: Option<Timestamp>,
}

struct TagFilter {
    /// Each as Shlink would have stored it, and as it was sent.
    names: Vec<[String; 2]>,
    needs_all: bool,
}

pub async fn list(mut call: Call) -> Outcome {
    let paging = Paging::read(&mut call.query, Some(10))?;
    let order = Order::read(&mut call.query, &ORDERS, "dateCreated-DESC")?;
    let hides_used_up = call.query.flag("excludeMaxVisitsReached")?.unwrap_or(false);
    let filter = Filter::read(&mut call)?;
    call.finish_query()?;

    let rank = |CountedLink { link, clicks }: &CountedLink| {
        let is_used_up = link.access.click_limit.is_some_and(|limit| clicks.people >= limit.max);
        let key = match order.field.as_str() {
            "shortCode" => SortKey::Text(link.key.code.to_string()),
            "longUrl" => SortKey::Text(link.routing.target.to_string()),
            "title" => {
                SortKey::Text(link.labels.title.as_ref().map_or("", Title::as_str).to_lowercase())
            }
            "visits" => SortKey::Number((clicks.people + clicks.bots).into()),
            "nonBotVisits" => SortKey::Number(clicks.people.into()),
            _ => SortKey::Number(link.origin.created_at.as_millisecond().into()),
        };
        (!(hides_used_up && is_used_up)).then(|| order.rank(key))
    };
    let needs_clicks = hides_used_up || matches!(order.field.as_str(), "visits" | "nonBotVisits");
    let selection = LinkSelection { is_wanted: &|link| filter.admits(link), needs_clicks };
    let Selected { page, count } =
        call.service.links().ranked(&call.caller, selection, rank, paging.places()).await?;
    let data = page.iter().map(|link| describe(&call, link)).collect();
    Ok(Json(json!({"shortUrls": paging.reply(data, count)?})))
}

impl Filter {
    fn read(call: &mut Call) -> Result<Self, Error> {
        let domain = call.domain_in_query()?;
        let now = call.service.now();
        let query = &mut call.query;
        Ok(Self {
            search: query.text("searchTerm")?.map(|text| text.trim().to_lowercase()),
            tags: TagFilter::read(query, "tags")?,
            excluded_tags: TagFilter::read(query, "excludeTags")?,
            domain,
            made_from: query.time("startDate")?,
            made_until: query.time("endDate")?,
            live_at: query.flag("excludePastValidUntil")?.unwrap_or(false).then_some(now),
        })
    }

    fn admits(&self, link: &Link) -> bool {
        self.domain.as_ref().is_none_or(|domain| *domain == link.key.domain)
            && self.made_from.is_none_or(|time| link.origin.created_at >= time)
            && self
                .made_until
                .is_none_or(|time| link.origin.created_at.as_second() <= time.as_second())
            && self.live_at.zip(link.access.expires_at).is_none_or(|(now, end)| now < end)
            && self.tags.as_ref().is_none_or(|test| test.holds_for(link))
            && !self.excluded_tags.as_ref().is_some_and(|test| test.holds_for(link))
            && self.search.as_ref().is_none_or(|search| {
                searched_texts(link).any(|text| text.to_lowercase().contains(search))
            })
    }
}

impl TagFilter {
    fn read(query: &mut Input, name: &str) -> Result<Option<Self>, Error> {
        let mode = format!("{name}Mode");
        let needs_all = match query.text(&mode)?.as_deref() {
            None | Some("any") => false,
            Some("all") => true,
            Some(_) => return Err(Error::invalid(&mode, "must be any or all")),
        };
        let names = query.texts(name)?.filter(|names| !names.is_empty());
        let spellings = |name: String| [tags::normalised(&name), name];
        Ok(names.map(|names| Self { names: names.into_iter().map(spellings).collect(), needs_all }))
    }

    fn holds_for(&self, link: &Link) -> bool {
        let has = |spellings: &[String; 2]| {
            link.labels.tags.iter().any(|tag| spellings.iter().any(|name| tag.as_str() == name))
        };
        if self.needs_all { self.names.iter().all(has) } else { self.names.iter().any(has) }
    }
}

fn searched_texts(link: &Link) -> impl Iterator<Item = &str> {
    ([link.key.code.as_str(), link.routing.target.as_str()].into_iter())
        .chain(link.labels.title.iter().map(Title::as_str))
        .chain(link.labels.tags.iter().map(Tag::as_str))
        .chain(link.key.domain.host().map(Host::as_str))
}
