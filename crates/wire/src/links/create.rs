//! The request that makes a link.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CardBody, RuleBody, VariantBody};

/// Without a key, only `url`, `alias`, `expires_at` and `ttl_days` may be given.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://example.com/menu.pdf", "alias": "menu", "ttl_days": 30})))]
pub struct CreateRequest {
    /// http, https or a scheme that the operator lists. At most 8,000 bytes.
    #[schema(examples("https://example.com/menu.pdf"))]
    pub url: String,
    /// Letters, digits, emoji, `- _ & @ ~ +` and inner dots, in up to 8 parts joined by `/`. Without it, the code is random.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 1, maximum = 36500)]
    pub ttl_days: Option<i64>,
    /// One of the workspace's active domains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// Until then, the link answers 404.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// 301 in place of 302.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permanent: Option<bool>,
    /// Append the visit's query to the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_query: Option<bool>,
    /// `target` (the default) or `visit`: whose value is used when both queries have the same parameter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query_precedence: Option<String>,
    /// Append what follows the code in a visit's path to the target's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_path: Option<bool>,
    /// Visitors must give it. It is never returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password: Option<String>,
    /// After this many visits, the link is used up.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 1)]
    pub max_clicks: Option<u64>,
    /// Where visitors go once the link has expired or is used up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expired_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<CardBody>,
    /// Whether where it leads can be changed later. This itself cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editable: Option<bool>,
    /// Answer 410 until an edit enables it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled: Option<bool>,
    /// The first that matches wins, before variants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<RuleBody>>,
    /// 2 to 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variants: Option<Vec<VariantBody>>,
    /// Unique in the workspace. The same id and url again give the same link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<ImportedRequest>,
}

/// Marks a link from another service. Its alias is an exact code, and it may have expired.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedRequest {
    #[schema(format = DateTime)]
    pub created_at: Option<String>,
    /// Its old total. Importing it again replaces this.
    pub clicks: Option<u64>,
    /// Its address in a Linnet export. If that is its address here, clicks that were counted here are not added again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_url: Option<String>,
    /// Up to 20 hosts under which it was handed out. See a link's `old_hosts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hosts: Option<Vec<String>>,
    /// An argon2id or bcrypt hash, in place of `password`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub password_hash: Option<String>,
    /// What was left of `max_clicks`. Without it, all of `clicks` count as used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clicks_left: Option<u64>,
    /// Root only: on the default domain, it belongs to no workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anonymous: Option<bool>,
    /// Root only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<bool>,
    /// It was erased: `url` is ignored, and the code answers 410 for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased: Option<bool>,
    /// Makes it disabled, for these causes: `password`, `restriction` or `disabled`. An update enables it only
    /// once it has named the field behind each.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_for: Option<Vec<String>>,
    /// From `POST /v1/imports`, so that the import can be undone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// If the link is here already and editable, these fields take the request's values, with history. One
    /// that the request leaves out is cleared, unless that would lift a restriction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub update: Option<Vec<UpdatedField>>,
    /// Lets `update` enable the link, replace or remove its password, and loosen its times and its click
    /// limit. `blocked` is never lifted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lift_restrictions: Option<bool>,
    /// An earlier row of this run had the same link. This one makes none, and only adds its restrictions
    /// and its hosts to that link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated: Option<bool>,
}

/// The fields that an update can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum UpdatedField {
    Url,
    Title,
    Tags,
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
