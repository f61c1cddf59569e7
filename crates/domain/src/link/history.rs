pub mod difference;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::{
    Actor, Card, ClickLimit, Country, Hold, Host, Language, Link, Metadata, Routing, RunId, Tag,
    Target, Title, Workspace,
};

/// One change to a link: the fields that differed, by their names and forms in the API.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkChange {
    pub at: Timestamp,
    /// `None` if it was made with the link's manage token.
    pub actor: Option<Actor>,
    pub from: Map<String, Value>,
    pub to: Map<String, Value>,
    /// The import that made it, if that can take it back.
    pub run: Option<RunId>,
}

impl LinkChange {
    /// `None` if nothing differs.
    pub fn between(
        before: &Link,
        after: &Link,
        at: Timestamp,
        actor: Option<Actor>,
    ) -> Option<Self> {
        let mut change = Self { at, actor, from: Map::new(), to: Map::new(), run: None };
        for ((name, from), (_, to)) in fields(before).into_iter().zip(fields(after)) {
            if from != to {
                change.from.insert(name.to_owned(), from);
                change.to.insert(name.to_owned(), to);
            }
        }
        // One password in place of another is a change too, though neither is ever shown.
        if before.access.password != after.access.password {
            change.from.insert("has_password".to_owned(), before.access.password.is_some().into());
            change.to.insert("has_password".to_owned(), after.access.password.is_some().into());
        }
        (!change.to.is_empty()).then_some(change)
    }

    /// The fields that changed, as a request names them.
    pub fn into_field_names(self) -> Vec<String> {
        let names = self.to.into_iter().filter_map(|(field, _)| match field.as_str() {
            "used_elsewhere" | "held_for" | "old_hosts" => None,
            "has_password" => Some("password".to_owned()),
            _ => Some(field),
        });
        names.collect()
    }

    /// Whether it only took a fresher count or another host from the link's old service, or a title from its page.
    pub fn is_by_nobody(&self) -> bool {
        let is_fact = |field| matches!(field, "imported_clicks" | "used_elsewhere" | "old_hosts");
        self.actor == Some(Actor::system()) || self.to.keys().map(String::as_str).all(is_fact)
    }
}

/// Gives a link back one field, by its name in a change, as it was `before`. An address that it has come to answer at stays.
pub fn restore_field(link: &mut Link, before: &Link, field: &str) {
    let Link { routing, access, labels, origin, state, permanent, .. } = before.clone();
    match field {
        "url" => link.routing.target = routing.target,
        "rules" => link.routing.rules = routing.rules,
        "variants" => link.routing.variants = routing.variants,
        "expired_url" => link.routing.fallback = routing.fallback,
        "forward_query" => link.routing.forward_query = routing.forward_query,
        "query_precedence" => link.routing.query_precedence = routing.query_precedence,
        "forward_path" => link.routing.forward_path = routing.forward_path,
        "permanent" => link.permanent = permanent,
        "starts_at" => link.access.starts_at = access.starts_at,
        "expires_at" => {
            (link.access.expires_at, link.access.reclaim_at) =
                (access.expires_at, access.reclaim_at)
        }
        "max_clicks" => {
            let used = link.access.click_limit.map(|limit| limit.used_elsewhere);
            let with_use = |limit: ClickLimit| ClickLimit {
                used_elsewhere: used.unwrap_or(limit.used_elsewhere),
                ..limit
            };
            link.access.click_limit = access.click_limit.map(with_use);
        }
        "used_elsewhere" => {
            let used = access.click_limit.map_or(0, |limit| limit.used_elsewhere);
            link.access.click_limit.iter_mut().for_each(|limit| limit.used_elsewhere = used);
        }
        "has_password" => link.access.password = access.password,
        "title" => link.labels.title = labels.title,
        "tags" => link.labels.tags = labels.tags,
        "card" => link.labels.card = labels.card,
        "metadata" => link.labels.metadata = labels.metadata,
        "track_conversions" => link.labels.track_conversions = labels.track_conversions,
        "archived" => link.labels.archived = labels.archived,
        "check" => link.labels.no_check = labels.no_check,
        "imported_clicks" => link.origin.imported_clicks = origin.imported_clicks,
        "disabled" => link.state.disabled = state.disabled,
        "held_for" => link.state.held_for = state.held_for,
        // Only an edit by root lifts a block.
        _ => {}
    }
}

/// Everything that an edit can change. A change to anything else is not saved.
fn fields(link: &Link) -> Vec<(&'static str, Value)> {
    let Link { routing, access, labels, origin, state, .. } = link;
    let Routing {
        target,
        rules,
        variants,
        fallback,
        forward_query,
        query_precedence,
        forward_path,
    } = routing;
    let rules = rules.iter().map(|rule| {
        json!({
            "countries": rule.countries.iter().map(Country::as_str).collect::<Value>(),
            "devices": rule.devices.iter().map(|device| device.into_str()).collect::<Value>(),
            "languages": rule.languages.iter().map(Language::as_str).collect::<Value>(),
            "url": rule.target.as_str(),
        })
    });
    let variants = (variants.iter())
        .map(|variant| json!({"name": variant.name.as_str(), "url": variant.target.as_str(), "weight": variant.weight}));
    let card = labels.card.as_deref().map(|Card { title, description, image }| {
        json!({
            "title": title.as_str(),
            "description": description.as_ref().map(Title::as_str),
            "image_url": image.as_ref().map(Target::as_str),
        })
    });
    let used_elsewhere = access.click_limit.map(|limit| limit.used_elsewhere);
    vec![
        ("url", target.as_str().into()),
        ("rules", rules.collect()),
        ("variants", variants.collect()),
        ("expired_url", fallback.as_ref().map(Target::as_str).into()),
        ("forward_query", json!(forward_query)),
        ("query_precedence", query_precedence.into_str().into()),
        ("forward_path", json!(forward_path)),
        ("permanent", json!(link.permanent)),
        ("starts_at", json!(access.starts_at)),
        ("expires_at", json!(access.expires_at)),
        ("max_clicks", access.click_limit.map(|limit| limit.max).into()),
        ("used_elsewhere", used_elsewhere.filter(|&used| used > 0).into()),
        ("title", labels.title.as_ref().map(Title::as_str).into()),
        ("tags", labels.tags.iter().map(Tag::as_str).collect()),
        ("card", card.into()),
        ("metadata", json!(labels.metadata.as_ref().map(Metadata::to_object))),
        ("track_conversions", json!(labels.track_conversions)),
        ("archived", json!(labels.archived)),
        ("check", json!(!labels.no_check)),
        ("imported_clicks", json!(origin.imported_clicks)),
        ("old_hosts", origin.old_hosts.iter().map(Host::as_str).collect()),
        ("disabled", json!(state.disabled)),
        ("blocked", json!(state.blocked)),
        ("held_for", state.held_for.iter().map(Hold::to_string).collect()),
        ("workspace", link.workspace.as_ref().map(Workspace::as_str).into()),
    ]
}

/// A field that only a newer Linnet knows goes by its name in the API.
fn label<'a>(field: &'a str, value: &Value) -> &'a str {
    match (field, value.as_bool()) {
        ("disabled", Some(true)) => "Disabled",
        ("disabled", _) => "Enabled",
        ("blocked", Some(true)) => "Blocked",
        ("blocked", _) => "Unblocked",
        ("archived", Some(true)) => "Archived",
        ("archived", _) => "Taken out of the archive",
        ("check", Some(true)) => "Its destination may be checked",
        ("check", _) => "Its destination is no longer checked",
        ("track_conversions", Some(true)) => "Now tracks conversions",
        ("track_conversions", _) => "No longer tracks conversions",
        ("metadata", _) => "Metadata",
        ("has_password", Some(true)) => "New password",
        ("has_password", _) => "Password removed",
        ("permanent", Some(true)) => "Made permanent (301)",
        ("permanent", _) => "Made temporary (302)",
        ("forward_query", Some(true)) => "Now passes the query on",
        ("forward_query", _) => "No longer passes the query on",
        ("forward_path", Some(true)) => "Now passes the extra path on",
        ("forward_path", _) => "No longer passes the extra path on",
        ("query_precedence", _) => "Query that wins",
        ("max_clicks", _) => "Click limit",
        ("used_elsewhere", _) => "Part of the limit used before the import",
        ("expired_url", _) => "Fallback address",
        ("url", _) => "Destination",
        ("title", _) => "Title",
        ("tags", _) => "Tags",
        ("held_for", _) => "Held back by the import for",
        ("old_hosts", _) => "Hosts before the import",
        ("workspace", _) => "Workspace",
        ("starts_at", _) => "Start",
        ("expires_at", _) => "Expiry",
        ("imported_clicks", _) => "Imported clicks",
        _ => field,
    }
}
