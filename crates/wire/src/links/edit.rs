//! The request that edits a link, and the history that edits leave.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

use crate::patch::null_as_empty;
use crate::{CardBody, Patch, RuleBody, VariantBody};

/// `null` clears a field, and one that is left out stays. Changing where the link leads needs an editable
/// link.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"title": "Lunch menu", "expires_at": null})))]
pub struct EditRequest {
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<RuleBody>>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub variants: Option<Vec<VariantBody>>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub expired_url: Patch<String>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub forward_query: Option<bool>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub query_precedence: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub forward_path: Option<bool>,
    /// Changes `url`, `rules`, `variants` and `expired_url` where they are on that host, and nothing else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replace_host: Option<HostReplacement>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub permanent: Option<bool>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub password: Patch<String>,
    /// Raising it revives a link that is used up.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<u64>)]
    pub max_clicks: Patch<u64>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<CardBody>)]
    pub card: Patch<CardBody>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(default, deserialize_with = "null_as_empty", skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// These join the tags that the link has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add_tags: Option<Vec<String>>,
    /// These leave, before any are added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remove_tags: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub starts_at: Patch<String>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    #[schema(value_type = Option<String>)]
    pub expires_at: Patch<String>,
    /// A new expiry, counted from now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttl_days: Option<i64>,
    /// Only `false` revives a link; null leaves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled: Option<bool>,
    /// Root only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<bool>,
    /// Root only: moves the link. Its past clicks stay in the old workspace's totals.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"from": "old.example.com", "to": "new.example.com"})))]
pub struct HostReplacement {
    /// Exactly this host, without its subdomains.
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HistoryReply {
    /// Oldest first.
    pub changes: Vec<ChangeReply>,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChangeReply {
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
    /// A key's id, or a person's mail address; null for the link's manage token.
    pub key: Option<String>,
    /// That key's name, if it has one.
    pub key_name: Option<String>,
    /// The fields that changed, as they were.
    #[schema(value_type = Object, examples(json!({"title": "Menu"})))]
    pub from: Map<String, Value>,
    #[schema(value_type = Object, examples(json!({"title": "Lunch menu"})))]
    pub to: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct HistoryQuery {
    pub domain: Option<String>,
    /// With `-` in the path: the code, which may then hold slashes.
    pub code: Option<String>,
    pub cursor: Option<String>,
}
