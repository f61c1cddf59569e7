//! The request that makes a link.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{RuleBody, VariantBody};

/// Without a key, only the first four fields are open.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://example.com/menu.pdf", "alias": "menu", "ttl_days": 30})))]
pub struct CreateRequest {
    /// http or https, at most 8,000 bytes.
    #[schema(examples("https://example.com/menu.pdf"))]
    pub url: String,
    /// 1 to 64 letters, marks and digits, `-`, `_` and inner dots. Without it, the code is random.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alias: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub expires_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 1, maximum = 36500)]
    pub ttl_days: Option<i64>,
    /// One of the workspace's active domains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tags: Option<Vec<String>>,
    /// Until then, the link answers 404.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(format = DateTime)]
    pub starts_at: Option<String>,
    /// 301 in place of 302.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permanent: Option<bool>,
    /// Append the visit's query to the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forward_query: Option<bool>,
    /// Whether `url`, `rules` and `variants` can be changed later. This itself cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editable: Option<bool>,
    /// Answer 410 until an edit enables it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disabled: Option<bool>,
    /// The first that matches wins, before variants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Vec<RuleBody>>,
    /// 2 to 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variants: Option<Vec<VariantBody>>,
    /// Unique in the workspace. The same id and url again give the same link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<ImportedRequest>,
}

/// Marks a link from another service. Its alias is an exact code, and it may have expired.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedRequest {
    #[schema(format = DateTime)]
    pub created_at: Option<String>,
    /// Its old total. Importing it again replaces this.
    pub clicks: Option<u64>,
    /// Its address in a Linnet export. If that is its address here, clicks that were counted here are not added again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub short_url: Option<String>,
    /// Root only: on the default domain, it belongs to no workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anonymous: Option<bool>,
    /// Root only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked: Option<bool>,
    /// It was erased: `url` is ignored, and the code answers 410 for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub erased: Option<bool>,
}
