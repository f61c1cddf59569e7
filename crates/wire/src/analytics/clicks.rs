//! Single clicks, and erasing them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

filtered_query! {
    pub struct ClicksQuery {
        pub workspace: Option<String>,
        pub code: Option<String>,
        /// The domain of `code`. By itself, it is a filter.
        pub domain: Option<String>,
        /// Only clicks whose link had this tag at the time.
        #[serde(default)]
        pub tag: Vec<String>,
        pub from: Option<String>,
        pub to: Option<String>,
        /// `last_week` or `last_month`, in place of both.
        pub period: Option<String>,
        pub tz: Option<String>,
        /// The `resume` of an earlier reply: only clicks that were archived after it, of any day unless `from` or `to` is given.
        pub since: Option<String>,
        pub limit: Option<usize>,
        pub cursor: Option<String>,
    } also tag
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ClicksReply {
    pub clicks: Vec<ClickReply>,
    pub next_cursor: Option<String>,
    /// Once you have the last page, keep this to give as `since` next time.
    pub resume: String,
    /// The archive's files whose clicks are left out, because they cannot be read. Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<String>,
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
    pub rule: Option<String>,
    /// `qr` or `link`.
    #[serde(default = "unmarked")]
    pub via: String,
    pub utm_source: Option<String>,
    pub utm_medium: Option<String>,
    pub utm_campaign: Option<String>,
    /// Empty for a visit that another service recorded.
    pub visitor: String,
    /// This and `metadata` are as the link has them now. They are not in the archive, so they go when it is erased.
    pub external_id: Option<String>,
    #[schema(value_type = Option<HashMap<String, Value>>)]
    pub metadata: Option<Map<String, Value>>,
}

/// For a click that 0.2.0 queued for a webhook.
fn unmarked() -> String {
    "link".to_owned()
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
    /// The archive's files that cannot be read, and so may still have such clicks. Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<String>,
}
