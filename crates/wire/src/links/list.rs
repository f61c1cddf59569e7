//! Listing links.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::LinkReply;

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LinksQuery {
    /// 50 by default, at most 1,000.
    pub limit: Option<usize>,
    pub cursor: Option<String>,
    /// Repeat it for links that have several tags.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tag: Vec<String>,
    /// Words, or their beginnings, that are all in the code, the title, the tags or the targets, in any case.
    pub q: Option<String>,
    /// `active`, `scheduled`, `expired`, `used_up`, `disabled`, `blocked` or `retired`.
    pub status: Option<String>,
    /// `ok`, `broken` or `unknown`, in a workspace that checks targets.
    pub health: Option<String>,
    pub domain: Option<String>,
    /// The link's own target, exactly.
    pub url: Option<String>,
    /// The host of any of its targets, without subdomains.
    pub host: Option<String>,
    /// Made at this time or later.
    pub created_after: Option<String>,
    pub created_before: Option<String>,
    /// The run of the import that made it.
    pub import_run: Option<String>,
    /// Whether its `clicks` are above 0.
    pub clicked: Option<bool>,
    /// Archived links are left out by default.
    pub archived: Option<ArchivedLinks>,
    /// With `status=active`, the links that are about to expire.
    pub expires_before: Option<String>,
    /// A key's id, a person's mail address, or `me`.
    pub created_by: Option<String>,
    pub external_id: Option<String>,
    /// For the root key.
    pub workspace: Option<String>,
    /// For the root key: the links that were made without a key.
    pub anonymous: Option<bool>,
    /// For the root key: the links made without a key, and then each workspace's in turn.
    pub all_workspaces: Option<bool>,
    /// By default the newest come first, and of broken links the most clicked.
    pub sort: Option<LinkOrder>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LinksReply {
    pub links: Vec<LinkReply>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
    /// How many links match, on all pages.
    pub count: Option<u64>,
    /// The short URLs of this page's links that are left out, because they cannot be read. Absent if there are none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub enum ArchivedLinks {
    #[serde(rename = "false")]
    Without,
    #[serde(rename = "true")]
    Only,
    #[serde(rename = "any")]
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum LinkOrder {
    Newest,
    Oldest,
    /// Most clicked first, by all-time total.
    Clicks,
    /// From A to Z, in any case.
    Code,
}
