//! A link's changes, put into words.

use linnet_domain::{KeyId, LinkChange, Order, Page};
use linnet_service::{LinkName, ServiceError};
use serde_json::Value;

use crate::request::context::PageContext;
use crate::request::local_time::LocalTime;

const EXCERPT_CHARS: usize = 160;

pub struct Entry {
    pub when: String,
    pub who: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub what: &'static str,
    /// Empty where there was no value. A switch has neither: its name says it all.
    pub from: String,
    pub to: String,
}

/// Newest first.
pub async fn read(
    context: &PageContext,
    link: &LinkName,
    limit: usize,
    cursor: Option<&str>,
) -> Result<Page<Entry>, ServiceError> {
    let PageContext { service, caller, time, .. } = context;
    let changes = service.links().history(caller, link, Order::NewestFirst, limit, cursor).await?;
    let keys = if context.may_administer() && !changes.items.is_empty() {
        service.access().list_keys(caller, None, None).await?.items
    } else {
        Vec::new()
    };
    let name_of = |id: &KeyId| match keys
        .iter()
        .find(|key| key.id == *id)
        .and_then(|key| key.name.as_ref())
    {
        Some(name) => name.to_string(),
        None if *id == KeyId::root() => "the root key".to_owned(),
        None => format!("key {id}"),
    };
    changes.try_map(|change| {
        Ok(Entry {
            when: time.moment(&change.at),
            who: change.key.as_ref().map_or_else(|| "the private link".to_owned(), name_of),
            lines: change.to.iter().map(|(field, to)| line(&change, field, to, time)).collect(),
        })
    })
}

fn line(change: &LinkChange, field: &str, to: &Value, time: &LocalTime) -> Line {
    let what = match (field, to.as_bool()) {
        ("disabled", Some(true)) => "Disabled",
        ("disabled", _) => "Enabled",
        ("blocked", Some(true)) => "Blocked",
        ("blocked", _) => "Unblocked",
        ("url", _) => "Destination",
        ("rules", _) => "Rules",
        ("variants", _) => "Variants",
        ("title", _) => "Title",
        ("tags", _) => "Tags",
        ("starts_at", _) => "Start",
        ("expires_at", _) => "Expiry",
        ("imported_clicks", _) => "Imported clicks",
        _ => "Changed",
    };
    let from = change.from.get(field).unwrap_or(&Value::Null);
    let (from, to) = (words(field, from, time), words(field, to, time));
    let alike = from.chars().zip(to.chars()).take_while(|(one, other)| one == other).count();
    Line { what, from: excerpt(&from, alike), to: excerpt(&to, alike) }
}

/// Of a long text, the part around the first character that changed.
fn excerpt(text: &str, alike: usize) -> String {
    let start = if alike < EXCERPT_CHARS * 3 / 4 { 0 } else { alike - EXCERPT_CHARS / 2 };
    let mut chars = text.chars().skip(start);
    let part: String = chars.by_ref().take(EXCERPT_CHARS).collect();
    let dots = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{part}{}", dots(start > 0), dots(chars.next().is_some()))
}

fn words(field: &str, value: &Value, time: &LocalTime) -> String {
    match value {
        Value::Null | Value::Bool(_) => String::new(),
        Value::Array(items) => {
            items.iter().map(|item| words(field, item, time)).collect::<Vec<_>>().join(", ")
        }
        // A rule or a variant.
        Value::Object(parts) => {
            let conditions = parts.iter().filter(|(name, part)| {
                *name != "url" && part.as_array().is_none_or(|list| !list.is_empty())
            });
            let conditions: Vec<_> =
                conditions.map(|(name, part)| words(name, part, time)).collect();
            format!("{}: {}", conditions.join(" "), words("url", &value["url"], time))
        }
        Value::String(text) => match (field, text.parse()) {
            ("starts_at" | "expires_at", Ok(at)) => time.moment(&at),
            _ => text.clone(),
        },
        Value::Number(number) => number.to_string(),
    }
}
