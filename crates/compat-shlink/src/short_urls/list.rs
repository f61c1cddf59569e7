//! Listing links.

use axum::Json;
use jiff::{SignedDuration, Timestamp};
use linnet_service::{Filter, Sort, SortKey, read_search};
use serde_json::json;

use super::describe;
use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;
use crate::paging::{Order, Paging};
use crate::tags;

const ORDERS: [&str; 6] =
    ["dateCreated", "shortCode", "longUrl", "title", "visits", "nonBotVisits"];
const MAX_TAGS: usize = 100;

pub async fn list(mut call: Call) -> Outcome {
    let paging = Paging::read(&mut call.query, Some(10))?;
    let Order { field, is_descending } = Order::read(&mut call.query, &ORDERS, "dateCreated-DESC")?;
    let key = match field.as_str() {
        "shortCode" => SortKey::Code,
        "longUrl" => SortKey::Url,
        "title" => SortKey::Title,
        "visits" => SortKey::Visits,
        "nonBotVisits" => SortKey::Clicks,
        _ => SortKey::Created,
    };
    let filter = read_filter(&mut call)?;
    call.finish_query()?;

    let sort = Some(Sort { key, is_descending });
    let (page, count) =
        call.service.links().numbered_page(&call.caller, filter, sort, paging.places()).await?;
    let data = page.iter().map(|link| describe(&call, link)).collect();
    Ok(Json(json!({"shortUrls": paging.reply(data, count as usize)?})))
}

fn read_filter(call: &mut Call) -> Result<Filter, Error> {
    let domain = call.domain_in_query()?;
    let now = call.service.now();
    let query = &mut call.query;
    // Times are shown in whole seconds, and the last one belongs to the range.
    let end_of_second = |time: Timestamp| {
        Timestamp::from_second(time.as_second())
            .and_then(|time| time.checked_add(SignedDuration::from_secs(1)))
            .ok()
    };
    let filters = [
        Some(read_search("searchTerm", query.text("searchTerm")?.as_deref())?),
        read_tags(query, "tags")?,
        read_tags(query, "excludeTags")?.map(|tags| !tags),
        domain.as_ref().map(Filter::domain),
        Some(Filter::created(
            query.time("startDate")?,
            query.time("endDate")?.and_then(end_of_second),
        )),
        (query.flag("excludePastValidUntil")? == Some(true)).then(|| !Filter::expired(now)),
        (query.flag("excludeMaxVisitsReached")? == Some(true)).then(|| !Filter::used_up()),
    ];
    Ok(Filter::all(filters.into_iter().flatten()))
}

fn read_tags(query: &mut Input, name: &str) -> Result<Option<Filter>, Error> {
    let mode = format!("{name}Mode");
    let combine: fn(Vec<Filter>) -> Filter = match query.text(&mode)?.as_deref() {
        None | Some("any") => Filter::any,
        Some("all") => Filter::all,
        Some(_) => return Err(Error::invalid(&mode, "must be any or all")),
    };
    let names = query.texts(name)?.unwrap_or_default();
    if names.len() > MAX_TAGS {
        return Err(Error::invalid(name, format!("may have at most {MAX_TAGS} entries")));
    }
    // As Shlink would have stored it, or as it was sent.
    let has = |name: String| {
        let spellings =
            [tags::normalised(&name), name].into_iter().filter_map(|text| text.parse().ok());
        Filter::any(spellings.map(|tag| Filter::tag(&tag)))
    };
    Ok((!names.is_empty()).then(|| combine(names.into_iter().map(has).collect())))
}
