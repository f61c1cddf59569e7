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
    pub tag: Option<String>,
    /// Words that are all in `/code`, the title, the tags or the targets, in any case.
    pub q: Option<String>,
    /// `active`, `scheduled`, `expired`, `used_up`, `disabled`, `blocked` or `retired`.
    pub status: Option<String>,
    pub domain: Option<String>,
    /// With `status=active`, the links that are about to expire.
    pub expires_before: Option<String>,
    /// A key's id.
    pub created_by: Option<String>,
    pub external_id: Option<String>,
    /// For the root key.
    pub workspace: Option<String>,
    /// For the root key: the links that were made without a key.
    pub anonymous: Option<bool>,
    /// For the root key: the links made without a key, and then each workspace's in turn.
    pub all_workspaces: Option<bool>,
    /// Newest first by default.
    pub sort: Option<LinkOrder>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct LinksReply {
    pub links: Vec<LinkReply>,
    /// Only null ends the list: a page may be short or empty.
    pub next_cursor: Option<String>,
    /// With `sort=clicks` or `sort=code`, if not every matching link was sorted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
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
