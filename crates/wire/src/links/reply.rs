//! Links in replies.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{CardBody, RuleBody, VariantBody};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(examples(json!({
    "id": "k7PqW2mXc9RtB4vNh3Zd", "code": "menu", "short_url": "https://short.example/menu",
    "url": "https://example.com/menu.pdf", "alias": "menu", "domain": null, "workspace": "default",
    "title": "Lunch menu", "tags": ["print"], "status": "active", "disabled": false, "blocked": false, "erased": false,
    "permanent": false, "forward_query": false, "editable": true, "rules": [], "variants": [], "external_id": null,
    "clicks": 42, "imported": null, "created_at": "2030-01-01T12:00:00Z", "created_by": "root",
    "starts_at": null, "expires_at": null, "expired_url": null, "query_precedence": "target", "forward_path": false,
    "has_password": false, "max_clicks": null, "clicks_left": null, "card": null, "archived": false,
    "check": true, "health": null, "metadata": null, "track_conversions": false
})))]
pub struct LinkReply {
    pub id: String,
    pub code: String,
    pub short_url: String,
    /// Null once the link is erased.
    pub url: Option<String>,
    /// The code, if it was chosen.
    pub alias: Option<String>,
    /// Null on the default domain.
    pub domain: Option<String>,
    /// Null for an anonymous link.
    pub workspace: Option<String>,
    pub title: Option<String>,
    pub tags: Vec<String>,
    /// `active`, `scheduled`, `expired`, `used_up`, `disabled`, `blocked` or `retired`.
    pub status: String,
    pub disabled: bool,
    pub blocked: bool,
    pub erased: bool,
    pub permanent: bool,
    pub forward_query: bool,
    pub editable: bool,
    pub rules: Vec<RuleBody>,
    pub variants: Vec<VariantBody>,
    pub external_id: Option<String>,
    /// By people, over all time, imported ones included.
    pub clicks: u64,
    pub imported: Option<ImportedReply>,
    pub created_at: Timestamp,
    /// The id of the key, or the mail address of the person, that made it.
    pub created_by: Option<String>,
    pub starts_at: Option<Timestamp>,
    pub expires_at: Option<Timestamp>,
    pub expired_url: Option<String>,
    pub query_precedence: String,
    pub forward_path: bool,
    pub has_password: bool,
    pub max_clicks: Option<u64>,
    /// How many more visits `max_clicks` allows.
    pub clicks_left: Option<u64>,
    pub card: Option<CardBody>,
    /// It works as before, but lists leave it out unless they are asked for it.
    #[serde(default)]
    pub archived: bool,
    /// `false` if its targets must never be requested.
    #[serde(default)]
    pub check: bool,
    /// Null unless its targets have been checked.
    pub health: Option<LinkHealthReply>,
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub metadata: Option<Map<String, Value>>,
    #[serde(default)]
    pub track_conversions: bool,
    /// Why an import disabled it: any of `password`, `restriction` and `disabled`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub held_for: Vec<String>,
    /// On the default domain: the hosts that it had before an import and, when it is read or listed, earlier
    /// base URLs. If one of them is added as a domain, the link goes on answering there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub old_hosts: Vec<String>,
    /// Only in the reply that makes an anonymous link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manage_token: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportedReply {
    pub created_at: Timestamp,
    pub clicks: u64,
    /// The import that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PasswordHashReply {
    /// Null if the link has no password.
    pub password_hash: Option<String>,
}

/// What `POST /api/shorten` returns.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClassicCreateReply {
    #[serde(rename = "shortUrl")]
    pub classic_short_url: String,
    #[serde(flatten)]
    pub link: LinkReply,
}

/// What `GET /api/info/{code}` returns.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClassicInfoReply {
    pub original_url: Option<String>,
    pub created: Timestamp,
    pub clicks: u64,
}

/// Of the link's worst target.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LinkHealthReply {
    /// `ok`, `broken` or `unknown`.
    pub status: String,
    pub checked_at: Timestamp,
    /// What is wrong, such as `it answered 404`.
    pub detail: Option<String>,
    /// The target that `detail` is about.
    pub url: Option<String>,
}
