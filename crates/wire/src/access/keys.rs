//! Keys and workspaces.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"workspace": "shop", "role": "write", "name": "Checkout"})))]
pub struct KeyRequest {
    /// By default the caller's own, or `default` for root. A workspace exists once it is named.
    pub workspace: Option<String>,
    /// `read`, `write` or `admin`.
    pub role: String,
    pub name: Option<String>,
    /// When it stops working: no later than the key that makes it, which is also the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub expires_at: Option<String>,
    /// Answer with a one-time link to the key, in place of the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KeyReply {
    pub id: String,
    /// The secret. It is shown only when the key is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// With `handover`: a page that shows the secret once, within 7 days.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover_url: Option<String>,
    pub workspace: String,
    pub role: String,
    pub name: Option<String>,
    pub created_at: Timestamp,
    /// A key's id, or a person's mail address.
    pub created_by: String,
    pub expires_at: Option<Timestamp>,
    /// The start of the day, in UTC, on which it was last used.
    pub last_used_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "shop"})))]
pub struct NewWorkspaceRequest {
    /// Lower-case letters, digits, `-` and `_`.
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct KeysQuery {
    /// For the root key: one workspace in place of all.
    pub workspace: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct RevokeQuery {
    /// Also revoke the keys that it made and those that they made, and pause the webhooks of them all.
    pub cascade: Option<bool>,
}
