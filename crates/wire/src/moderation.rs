//! Abuse reports and the denylist.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"short_url": "https://short.example/menu", "reason": "It asks for my password"})))]
pub struct AbuseReportRequest {
    pub short_url: String,
    /// Up to 2,000 characters.
    pub reason: String,
}

/// All that has been reported of one link since its last report was closed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AbuseReportReply {
    pub id: String,
    pub short_url: String,
    pub code: String,
    pub domain: Option<String>,
    /// The link's status now.
    pub status: Option<String>,
    pub created_at: Timestamp,
    /// How often the link has been reported.
    pub count: u64,
    /// The first reason, and the latest 19 that differ. Oldest first.
    pub reasons: Vec<ReasonReply>,
    /// Every target that the link had when someone reported it.
    pub targets: Vec<ReportedTargetReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReasonReply {
    pub reason: String,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ReportedTargetReply {
    /// Where the link had it, such as `url` or `rules[0].url`.
    pub field: String,
    pub url: String,
    /// Whether the link no longer has it.
    pub changed: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"hosts": ["bad.example"]})))]
pub struct DenyRequest {
    /// Up to 5,000.
    pub hosts: Vec<String>,
    /// Needed to deny all of a hosting service, such as `github.io`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirm: Option<bool>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct DenyQuery {
    /// Needed to deny all of a hosting service, such as `github.io`.
    pub confirm: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StillDeniedReply {
    /// The entry of a parent, which covers the host.
    pub still_denied_by: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct DenylistQuery {
    /// Only the entries that hold this text, or cover this host.
    pub q: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeniedReply {
    /// How many different hosts were given. All are now on the list.
    pub denied: usize,
}
