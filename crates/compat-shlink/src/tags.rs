//! Tags.

use std::collections::BTreeMap;

use axum::Json;
use axum::http::StatusCode;
use jiff::SignedDuration;
use linnet_domain::{ClickTotals, Role};
use linnet_service::{CountedLink, LinkSelection};
use serde_json::{Value, json};

use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;
use crate::paging::{Order, Paging, SortKey};

/// No step of a change is begun after this, since API Gateway gives up at 30 s.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_secs(15);

#[derive(Default)]
pub struct Usage {
    links: u64,
    clicks: ClickTotals,
}

pub async fn list(call: Call) -> Outcome {
    page(call, false, |(name, _)| name.into()).await
}

pub async fn stats(call: Call) -> Outcome {
    let describe = |(name, Usage { links, clicks })| json!({"tag": name, "shortUrlsCount": links, "visitsSummary": crate::call::summary(clicks)});
    page(call, true, describe).await
}

pub async fn rename(mut call: Call, mut body: Input) -> Result<StatusCode, Error> {
    let old = body.required("oldName")?;
    let new = normalised(&body.required("newName")?);
    body.finish().and(call.finish_query())?;
    call.caller.require_role(Role::Write, "changing a tag")?;
    let tags = in_use(&call, false).await?;
    if !tags.contains_key(&old) {
        return Err(not_found(&old));
    } else if new != old && tags.contains_key(&new) {
        let detail =
            format!("the tag {new:?} exists already; `linnet tags rename` can merge the two");
        let error = Error::new(StatusCode::CONFLICT, "tag-conflict", detail);
        return Err(error.with(json!({"oldName": old, "newName": new})));
    }
    change(&call, &[old], Some(&new)).await
}

pub async fn delete(mut call: Call) -> Result<StatusCode, Error> {
    let tags = call.query.texts("tags")?.unwrap_or_default();
    call.finish_query()?;
    call.caller.require_role(Role::Write, "changing a tag")?;
    change(&call, &tags, None).await
}

/// As Shlink spells a new tag.
pub fn normalised(text: &str) -> String {
    text.trim().to_lowercase().replace(' ', "-")
}

pub fn not_found(tag: &str) -> Error {
    Error::not_found("tag-not-found", "Tag", "tag", tag)
}

pub async fn in_use(
    Call { service, caller, .. }: &Call,
    needs_clicks: bool,
) -> Result<BTreeMap<String, Usage>, Error> {
    let mut tags = BTreeMap::<String, Usage>::new();
    let add = |CountedLink { link, clicks }| {
        for tag in link.labels.tags {
            let usage = tags.entry(tag.to_string()).or_default();
            usage.links += 1;
            usage.clicks += clicks;
        }
    };
    let tagged = LinkSelection { is_wanted: &|link| !link.labels.tags.is_empty(), needs_clicks };
    service.links().each_selected(caller, tagged, add).await?;
    Ok(tags)
}

async fn page(
    mut call: Call,
    has_stats: bool,
    describe: impl Fn((String, Usage)) -> Value,
) -> Outcome {
    let paging = Paging::read(&mut call.query, None)?;
    let fields: &[_] =
        if has_stats { &["tag", "shortUrlsCount", "visits", "nonBotVisits"] } else { &["tag"] };
    let order = Order::read(&mut call.query, fields, "tag-ASC")?;
    let search = call.query.text("searchTerm")?.unwrap_or_default().to_lowercase();
    call.finish_query()?;

    let mut tags: Vec<_> = in_use(&call, has_stats).await?.into_iter().collect();
    tags.retain(|(name, _)| name.to_lowercase().contains(&search));
    tags.sort_by_cached_key(|(name, Usage { links, clicks })| {
        order.rank(match order.field.as_str() {
            "shortUrlsCount" => SortKey::Number((*links).into()),
            "visits" => SortKey::Number((clicks.people + clicks.bots).into()),
            "nonBotVisits" => SortKey::Number(clicks.people.into()),
            _ => SortKey::Text(name.to_lowercase()),
        })
    });
    Ok(Json(json!({"tags": paging.cut(tags, describe)?})))
}

async fn change(
    Call { service, caller, .. }: &Call,
    tags: &[String],
    new_name: Option<&str>,
) -> Result<StatusCode, Error> {
    let deadline = service.deadline_in(TIME_TO_BEGIN);
    let unfinished = |tag| {
        let detail = format!(
            "some links still have the tag {tag:?}; finish with `linnet tags`, or in the dashboard"
        );
        Error::new(StatusCode::SERVICE_UNAVAILABLE, "unfinished", detail)
    };
    for tag in tags {
        let mut cursor = None;
        loop {
            if deadline.has_passed() {
                return Err(unfinished(tag));
            }
            let step =
                service.links().change_tag(caller, None, tag, new_name, cursor.as_deref()).await?;
            if !step.failed.is_empty() {
                return Err(unfinished(tag));
            }
            let Some(next) = step.next else { break };
            cursor = Some(next.to_string());
        }
    }
    Ok(StatusCode::NO_CONTENT)
}
