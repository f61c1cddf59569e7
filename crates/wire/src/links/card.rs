use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a chat or a social network shows for the link.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"title": "Our winter menu", "image_url": "https://example.com/menu.jpg"})))]
pub struct CardBody {
    pub title: String,
    pub description: Option<String>,
    pub image_url: Option<String>,
}
