//! Making and changing a link. An edit, a new link and an import's update are each a [`LinkPatch`].

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::patch::null_as_empty;
use crate::{CardBody, ImportedRequest, Patch, RuleBody, VariantBody};

/// Without a key, only `url`, `alias`, `expires_at` and `ttl_days` may be given.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://example.com/menu.pdf", "alias": "menu", "ttl_days": 30})))]
pub struct CreateRequest {
    /// http, https or a scheme that the operator lists. At most 8,000 bytes.
    #[schema(examples("https://example.com/menu.pdf"))]
    pub url: String,
    /// Letters, digits, emoji, `- _ & @ ~ +` and inner dots, in up to 8 parts joined by `/`. Without it, the code is random.
    pub alias: Option<String>,
    /// How many characters the random code has. By default, as the deployment is set.
    #[schema(minimum = 4, maximum = 32)]
    pub code_length: Option<u64>,
    #[schema(format = DateTime)]
    pub expires_at: Option<String>,
    #[schema(minimum = 1, maximum = 36500)]
    pub ttl_days: Option<i64>,
    /// One of the workspace's active domains.
    pub domain: Option<String>,
    pub title: Option<String>,
    pub tags: Option<Vec<String>>,
    /// Until then, the link answers 404.
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// 301 in place of 302.
    pub permanent: Option<bool>,
    /// Append the visit's query to the target.
    pub forward_query: Option<bool>,
    /// `target` (the default) or `visit`: whose value is used when both queries have the same parameter.
    pub query_precedence: Option<String>,
    /// Append what follows the code in a visit's path to the target's path.
    pub forward_path: Option<bool>,
    /// Visitors must give it. It is never returned.
    pub password: Option<String>,
    /// After this many visits, the link is used up.
    #[schema(minimum = 1)]
    pub max_clicks: Option<u64>,
    /// Where visitors go once the link has expired or is used up.
    pub expired_url: Option<String>,
    pub card: Option<CardBody>,
    /// Whether where it leads can be changed later. This itself cannot.
    pub editable: Option<bool>,
    /// Answer 410 until an edit enables it.
    pub disabled: Option<bool>,
    /// Leave it out of lists.
    pub archived: Option<bool>,
    /// `false` keeps Linnet from ever requesting its targets.
    pub check: Option<bool>,
    /// The first that matches wins, before variants.
    pub rules: Option<Vec<RuleBody>>,
    /// 2 to 10.
    pub variants: Option<Vec<VariantBody>>,
    /// Unique in the workspace. The same id and url again give the same link.
    pub external_id: Option<String>,
    /// Your own facts about it, up to 2 KB. They come with each of its clicks.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub metadata: Option<Map<String, Value>>,
    /// Add `linnet_ref` to the target, for the site to send back with a conversion.
    pub track_conversions: Option<bool>,
    pub imported: Option<ImportedRequest>,
}

/// `null` clears a field, and one that is left out stays. Changing where the link leads needs an editable
/// link.
#[serde_with::skip_serializing_none]
#[serde_with::apply(Patch => #[serde(default, skip_serializing_if = "Patch::is_keep")])]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = EditRequest, examples(json!({"title": "Lunch menu", "expires_at": null})))]
pub struct LinkPatch {
    #[serde(default, deserialize_with = "null_as_empty")]
    pub url: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub rules: Option<Vec<RuleBody>>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub variants: Option<Vec<VariantBody>>,
    #[schema(value_type = Option<String>)]
    pub expired_url: Patch<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub forward_query: Option<bool>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub query_precedence: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub forward_path: Option<bool>,
    /// Changes `url`, `rules`, `variants` and `expired_url` where they are on that host, and nothing else.
    pub replace_host: Option<HostReplacement>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub permanent: Option<bool>,
    #[schema(value_type = Option<String>)]
    pub password: Patch<String>,
    /// Raising it revives a link that is used up.
    #[schema(value_type = Option<u64>)]
    pub max_clicks: Patch<u64>,
    #[schema(value_type = Option<CardBody>)]
    pub card: Patch<CardBody>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub title: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub tags: Option<Vec<String>>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub archived: Option<bool>,
    /// `false` keeps Linnet from ever requesting its targets; null leaves it.
    pub check: Option<bool>,
    /// It replaces the whole object.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub metadata: Patch<Map<String, Value>>,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub track_conversions: Option<bool>,
    /// These join the tags that the link has.
    pub add_tags: Option<Vec<String>>,
    /// These leave, before any are added.
    pub remove_tags: Option<Vec<String>>,
    #[schema(value_type = Option<String>)]
    pub starts_at: Patch<String>,
    #[schema(value_type = Option<String>)]
    pub expires_at: Patch<String>,
    /// A new expiry, counted from now.
    pub ttl_days: Option<i64>,
    /// Only `false` revives a link; null leaves it.
    pub disabled: Option<bool>,
    /// Root only.
    pub blocked: Option<bool>,
    /// Root only: moves the link. Its past clicks stay in the old workspace's totals.
    pub workspace: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"from": "old.example.com", "to": "new.example.com"})))]
pub struct HostReplacement {
    /// Exactly this host, without its subdomains.
    pub from: String,
    pub to: String,
}

/// The fields that an update can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UpdatedField {
    Url,
    Title,
    Tags,
    Archived,
    Check,
    Metadata,
    TrackConversions,
    StartsAt,
    ExpiresAt,
    Disabled,
    Blocked,
    Permanent,
    ForwardQuery,
    QueryPrecedence,
    ForwardPath,
    Rules,
    Variants,
    ExpiredUrl,
    MaxClicks,
    Card,
    Password,
    /// The file has the column that made an earlier import disable the link as a possible restriction.
    Restrictions,
}

impl CreateRequest {
    /// Sets each wanted option as this request has it, and clears those that it leaves out. The password
    /// and the link's state are left to the caller.
    pub fn patch(&self, wants: impl Fn(UpdatedField) -> bool) -> LinkPatch {
        use UpdatedField::*;
        fn set<T: Clone + Default>(is_wanted: bool, value: &Option<T>) -> Option<T> {
            is_wanted.then(|| value.clone().unwrap_or_default())
        }
        LinkPatch {
            url: wants(Url).then(|| self.url.clone()),
            rules: set(wants(Rules), &self.rules),
            variants: set(wants(Variants), &self.variants),
            expired_url: Patch::when(wants(ExpiredUrl), self.expired_url.clone()),
            forward_query: set(wants(ForwardQuery), &self.forward_query),
            query_precedence: set(wants(QueryPrecedence), &self.query_precedence),
            forward_path: set(wants(ForwardPath), &self.forward_path),
            permanent: set(wants(Permanent), &self.permanent),
            max_clicks: Patch::when(wants(MaxClicks), self.max_clicks),
            card: Patch::when(wants(Card), self.card.clone()),
            title: set(wants(Title), &self.title),
            tags: set(wants(Tags), &self.tags),
            archived: set(wants(Archived), &self.archived),
            check: self.check.filter(|_| wants(Check)),
            metadata: Patch::when(wants(Metadata), self.metadata.clone()),
            track_conversions: set(wants(TrackConversions), &self.track_conversions),
            starts_at: Patch::when(wants(StartsAt), self.starts_at.clone()),
            expires_at: Patch::when(wants(ExpiresAt), self.expires_at.clone()),
            ttl_days: self.ttl_days.filter(|_| wants(ExpiresAt)),
            ..LinkPatch::default()
        }
    }
}

impl LinkPatch {
    /// `replace_host` does not count, since it may find nothing to replace.
    pub fn sets_routing(&self) -> bool {
        self.url.is_some()
            || self.rules.is_some()
            || self.variants.is_some()
            || !self.expired_url.is_keep()
            || self.query_precedence.is_some()
            || self.forward_query.or(self.forward_path).is_some()
    }
}

/// Asks for what the patch would make of a blank link.
impl From<LinkPatch> for CreateRequest {
    fn from(patch: LinkPatch) -> Self {
        Self {
            url: patch.url.unwrap_or_default(),
            rules: patch.rules,
            variants: patch.variants,
            expired_url: patch.expired_url.into_value(),
            forward_query: patch.forward_query,
            query_precedence: patch.query_precedence,
            forward_path: patch.forward_path,
            permanent: patch.permanent,
            password: patch.password.into_value(),
            max_clicks: patch.max_clicks.into_value(),
            card: patch.card.into_value(),
            title: patch.title,
            tags: patch.tags,
            archived: patch.archived,
            check: patch.check,
            metadata: patch.metadata.into_value(),
            track_conversions: patch.track_conversions,
            starts_at: patch.starts_at.into_value(),
            expires_at: patch.expires_at.into_value(),
            ttl_days: patch.ttl_days,
            disabled: patch.disabled,
            ..Self::default()
        }
    }
}
