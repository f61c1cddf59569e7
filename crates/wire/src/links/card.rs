use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a chat or a social network shows for the link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"title": "Our winter menu", "image_url": "https://example.com/menu.jpg"})))]
pub struct CardBody {
    pub title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_url: Option<String>,
}
