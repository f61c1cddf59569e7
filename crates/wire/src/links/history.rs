//! The history that edits leave.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ChangeReply {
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
