//! Tags.

use axum::Json;
use axum::http::StatusCode;
use jiff::SignedDuration;
use linnet_domain::{ClickTotals, Role, Tag};
use linnet_service::Totals;
use serde_json::{Value, json};

use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;
use crate::paging::{Order, Paging, SortKey};

/// No step of a change is begun after this, since API Gateway gives up at 30 s.
const TIME_TO_BEGIN: SignedDuration = SignedDuration::from_secs(15);

pub async fn list(call: Call) -> Outcome {
    page(call, false, |(tag, _)| tag.as_str().into()).await
}

pub async fn stats(call: Call) -> Outcome {
    let describe = |(tag, Totals { links_in_use, people, bots, .. }): (Tag, _)| {
        let visits = crate::call::summary(ClickTotals { people, bots });
        json!({"tag": tag.as_str(), "shortUrlsCount": links_in_use, "visitsSummary": visits})
    };
    page(call, true, describe).await
}

pub async fn rename(mut call: Call, mut body: Input) -> Result<StatusCode, Error> {
    let old = body.required("oldName")?;
    let new = normalised(&body.required("newName")?);
    body.finish().and(call.finish_query())?;
    call.caller.require_role(Role::Write, "changing a tag")?;
    let links = call.service.links();
    if !links.is_tag_in_use(&call.caller, &old).await? {
        return Err(not_found(&old));
    } else if new != old && links.is_tag_in_use(&call.caller, &new).await? {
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

async fn page(
    mut call: Call,
    has_stats: bool,
    describe: impl Fn((Tag, Totals)) -> Value,
) -> Outcome {
    let paging = Paging::read(&mut call.query, None)?;
    let fields: &[_] =
        if has_stats { &["tag", "shortUrlsCount", "visits", "nonBotVisits"] } else { &["tag"] };
    let order = Order::read(&mut call.query, fields, "tag-ASC")?;
    let search = call.query.text("searchTerm")?.unwrap_or_default().to_lowercase();
    call.finish_query()?;

    let mut tags = call.service.links().tags_in_use(&call.caller, has_stats).await?;
    tags.retain(|(tag, _)| tag.as_str().to_lowercase().contains(&search));
    tags.sort_by_cached_key(|(tag, totals)| {
        order.rank(match order.field.as_str() {
            "shortUrlsCount" => SortKey::Number(totals.links_in_use),
            "visits" => SortKey::Number(totals.people.saturating_add(totals.bots)),
            "nonBotVisits" => SortKey::Number(totals.people),
            _ => SortKey::Text(tag.as_str().to_lowercase()),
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
