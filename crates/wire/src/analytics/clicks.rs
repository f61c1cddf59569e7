//! Single clicks, and erasing them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct ClicksQuery {
    pub workspace: Option<String>,
    pub code: Option<String>,
    pub domain: Option<String>,
    /// Only clicks whose link had this tag at the time.
    pub tag: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub tz: Option<String>,
    /// The `resume` of an earlier reply: only clicks that were archived after it, of any day unless `from` or `to` is given.
    pub since: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClicksReply {
    pub clicks: Vec<ClickReply>,
    pub next_cursor: Option<String>,
    /// Once you have the last page, keep this to give as `since` next time.
    pub resume: String,
}

/// An archive row without its address hash, which is only for erasures.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClickReply {
    pub id: String,
    pub clicked_at: Timestamp,
    pub link_id: String,
    pub domain: Option<String>,
    pub code: String,
    pub tags: Vec<String>,
    pub bot: bool,
    pub country: String,
    pub referrer: String,
    pub device: String,
    pub browser: String,
    pub system: String,
    pub variant: Option<String>,
    pub visitor: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"ip": "203.0.113.7"})))]
pub struct ErasureRequest {
    pub ip: String,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ErasureReply {
    pub erased: u64,
    pub next_cursor: Option<String>,
}
