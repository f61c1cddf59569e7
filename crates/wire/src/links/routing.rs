//! Rules and variants. They have the same form in requests and replies.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Matches a visitor who meets every condition that it has.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"countries": ["DE", "AT"], "devices": ["ios"], "url": "https://example.com/de/app"})))]
pub struct RuleBody {
    /// Two-letter ISO codes.
    pub countries: Option<Vec<String>>,
    /// `ios`, `android` or `desktop`.
    pub devices: Option<Vec<String>>,
    /// Matched against the visitor's first choice; `de` takes `de-AT`.
    pub languages: Option<Vec<String>>,
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "b", "url": "https://example.com/new", "weight": 30})))]
pub struct VariantBody {
    pub name: String,
    pub url: String,
    /// 0 pauses it.
    #[schema(minimum = 0, maximum = 10000)]
    pub weight: i64,
}
