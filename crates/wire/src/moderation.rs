//! Abuse reports and the denylist.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"short_url": "https://short.example/menu", "reason": "It asks for my password"})))]
pub struct AbuseReportRequest {
    pub short_url: String,
    /// Up to 2,000 characters.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AbuseReportsReply {
    pub reports: Vec<AbuseReportReply>,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AbuseReportReply {
    pub id: String,
    pub short_url: String,
    pub code: String,
    pub domain: Option<String>,
    /// Where the link led when it was reported.
    pub url: String,
    /// The link's status now.
    pub status: Option<String>,
    pub reason: String,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"hosts": ["bad.example"]})))]
pub struct DenyRequest {
    /// Up to 5,000.
    pub hosts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DeniedReply {
    /// How many different hosts were given. All are now on the list.
    pub denied: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct DenylistReply {
    pub hosts: Vec<String>,
    pub next_cursor: Option<String>,
}
