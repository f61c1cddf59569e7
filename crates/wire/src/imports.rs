//! Runs of an import, taking one back, and visits from another service.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RunQuery {
    pub workspace: Option<String>,
    /// What is imported, such as a file's name. The list of imports shows it.
    pub source: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportsReply {
    /// The newest 20 that can still be undone.
    pub imports: Vec<ImportReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ImportReply {
    pub run: String,
    pub workspace: Option<String>,
    pub source: Option<String>,
    pub started_at: jiff::Timestamp,
    /// How many of the links that it made are still there.
    pub links: u64,
    /// Whether it changed other links, and that has not been taken back.
    pub has_changes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RunReply {
    /// Give it as `imported.run` with each link of the import.
    pub run: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct UndoQuery {
    pub cursor: Option<String>,
    /// Say what would be removed, and remove nothing.
    pub dry_run: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct UndoReply {
    /// By this request.
    pub removed: u64,
    /// Links that were there before the import, and have got back what it overwrote.
    #[serde(default)]
    pub restored: u64,
    pub kept: Vec<KeptLink>,
    /// Repeat the request with this until it is null.
    pub next_cursor: Option<String>,
    /// How long to wait before that, so that the latest clicks have been counted.
    pub wait_seconds: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct KeptLink {
    pub code: String,
    pub domain: Option<String>,
    pub short_url: String,
    /// `clicked`, `edited` or `blocked`.
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"visits": [{"at": "2020-01-31T12:00:00Z", "number": 1,  "country": "DE"}]})))]
pub struct PastVisitsRequest {
    /// Up to 1,000.
    pub visits: Vec<PastVisit>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PastVisit {
    pub at: Timestamp,
    /// Its place among the link's visits of that day in UTC. One that is not above all those sent before is not added again.
    pub number: u32,
    /// Only its host is kept.
    pub referrer: Option<String>,
    /// Only the names of its device, browser and system are kept.
    pub user_agent: Option<String>,
    pub country: Option<String>,
    pub bot: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct PastVisitsReply {
    /// Those that were not in the link's reports before.
    pub added: u64,
}
