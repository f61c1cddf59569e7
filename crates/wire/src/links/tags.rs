//! A workspace's tags.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::ProblemReply;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TagsReply {
    /// By name.
    pub tags: Vec<TagReply>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TagReply {
    pub name: String,
    pub links: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct TagChangeQuery {
    /// With `-` in the path: the tag, which may then hold slashes and percent signs.
    pub tag: Option<String>,
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "posters"})))]
pub struct RenameTagRequest {
    /// If it is in use already, the two tags become one.
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct TagChangeReply {
    /// How many links this request changed.
    pub changed: u64,
    /// These still have the tag.
    pub failed: Vec<FailedLink>,
    /// Repeat the request with this until it is null.
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct FailedLink {
    pub code: String,
    pub domain: Option<String>,
    pub error: ProblemReply,
}
