//! Many links in one request, and a result for each.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::{CreateRequest, LinkReply, ProblemReply};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"links": [{"url": "https://example.com/parcel/7", "external_id": "sms-7"}]})))]
pub struct BatchRequest {
    /// Up to 1,000. Each is read alone, so a bad one cannot fail the rest.
    #[schema(value_type = Vec<CreateRequest>)]
    pub links: Vec<Box<RawValue>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct BatchQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    /// Say what each row would get if it came alone, and write nothing.
    pub dry_run: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct BatchReply {
    /// One for each row, in order.
    pub results: Vec<RowReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct RowReply {
    /// What the row would have got alone; 503 if it was not begun in time.
    pub status: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<LinkReply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<ProblemReply>,
    /// The fields that `imported.update` changed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}
