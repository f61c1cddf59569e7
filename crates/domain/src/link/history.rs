pub mod difference;

use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::{Actor, Card, Country, Hold, Host, Language, Link, Tag, Target, Title, Workspace};

/// One change to a link: the fields that differed, by their names and forms in the API.
#[derive(Clone, Debug, PartialEq)]
pub struct LinkChange {
    pub at: Timestamp,
    /// `None` if it was made with the link's manage token.
    pub actor: Option<Actor>,
    pub from: Map<String, Value>,
    pub to: Map<String, Value>,
}

impl LinkChange {
    /// `None` if nothing differs.
    pub fn between(
        before: &Link,
        after: &Link,
        at: Timestamp,
        actor: Option<Actor>,
    ) -> Option<Self> {
        let mut change = Self { at, actor, from: Map::new(), to: Map::new() };
        for ((name, from), (_, to)) in fields(before).into_iter().zip(fields(after)) {
            if from != to {
                change.from.insert(name.to_owned(), from);
                change.to.insert(name.to_owned(), to);
            }
        }
        // One password in place of another is a change too, though neither is ever shown.
        if before.password != after.password {
            change.from.insert("has_password".to_owned(), before.password.is_some().into());
            change.to.insert("has_password".to_owned(), after.password.is_some().into());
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

    /// Whether it only took a fresher count, or another host, from the link's old service.
    pub fn is_recount(&self) -> bool {
        let is_fact = |field| matches!(field, "imported_clicks" | "used_elsewhere" | "old_hosts");
        self.to.keys().map(String::as_str).all(is_fact)
    }
}

/// Everything that an edit can change.
fn fields(link: &Link) -> [(&'static str, Value); 21] {
    let Link {
        target,
        rules,
        variants,
        title,
        tags,
        starts_at,
        expires_at,
        disabled,
        blocked,
        imported_clicks,
        fallback,
        permanent,
        forward_query,
        query_precedence,
        forward_path,
        click_limit,
        card,
        workspace,
        held_for,
        old_hosts,
        password: _,
        // No edit changes these, unless they follow from one above.
        key: _,
        id: _,
        is_alias: _,

        editable: _,
        external_id: _,
        import_run: _,
        created_by: _,
        manage_token: _,
        created_at: _,
        stored_at: _,
        reclaim_at: _,
        erased: _,
        revision: _,
    } = link;
    let rules = rules.iter().map(|rule| {
        json!({
            "countries": Value::from_iter(rule.countries.iter().map(Country::as_str)),
            "devices": Value::from_iter(rule.devices.iter().map(|device| device.into_str())),
            "languages": Value::from_iter(rule.languages.iter().map(Language::as_str)),
            "url": rule.target.as_str(),
        })
    });
    let variants = (variants.iter())
        .map(|variant| json!({"name": variant.name.as_str(), "url": variant.target.as_str(), "weight": variant.weight}));
    let card = card.as_deref().map(|Card { title, description, image }| {
        json!({
            "title": title.as_str(),
            "description": description.as_ref().map(Title::as_str),
            "image_url": image.as_ref().map(Target::as_str),
        })
    });
    [
        ("url", target.as_str().into()),
        ("rules", rules.collect()),
        ("variants", variants.collect()),
        ("title", title.as_ref().map(Title::as_str).into()),
        ("tags", tags.iter().map(Tag::as_str).collect()),
        ("starts_at", json!(starts_at)),
        ("expires_at", json!(expires_at)),
        ("disabled", json!(disabled)),
        ("blocked", json!(blocked)),
        ("imported_clicks", json!(imported_clicks)),
        ("expired_url", fallback.as_ref().map(Target::as_str).into()),
        ("permanent", json!(permanent)),
        ("forward_query", json!(forward_query)),
        ("query_precedence", query_precedence.into_str().into()),
        ("forward_path", json!(forward_path)),
        ("max_clicks", click_limit.map(|limit| limit.max).into()),
        (
            "used_elsewhere",
            click_limit.map(|limit| limit.used_elsewhere).filter(|&used| used > 0).into(),
        ),
        ("card", card.into()),
        ("held_for", held_for.iter().map(Hold::to_string).collect()),
        ("old_hosts", old_hosts.iter().map(Host::as_str).collect()),
        ("workspace", workspace.as_ref().map(Workspace::as_str).into()),
    ]
}
