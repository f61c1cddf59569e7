//! Webhooks, and the log of their deliveries.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"url": "https://example.com/hooks/linnet", "events": ["link.created"]})))]
pub struct WebhookRequest {
    pub url: String,
    /// Any of `link.created`, `link.updated`, `link.erased`, `link.clicked`, `link.broken` and `link.recovered`.
    pub events: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"paused": false})))]
pub struct WebhookEditRequest {
    pub url: Option<String>,
    pub events: Option<Vec<String>>,
    /// While it is paused, its events wait for up to 7 days.
    pub paused: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WebhookReply {
    pub id: String,
    /// What messages are signed with. It is shown only when the webhook is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    pub workspace: String,
    pub url: String,
    pub events: Vec<String>,
    pub paused: bool,
    /// `requested`, `failing` (nothing was taken for a day), `gone` (the receiver answered 410),
    /// `maker_left` (whoever made it or set its address is no admin any more) or `restored` (from a backup).
    pub pause_reason: Option<String>,
    /// Why the latest attempt to deliver failed. Null if it did not.
    pub failure: Option<String>,
    /// How many events wait to be sent. They are counted up to 50.
    pub waiting: usize,
    /// Whether more wait than were counted.
    pub more_waiting: bool,
    pub created_at: Timestamp,
    /// A key's id, or a person's mail address.
    pub created_by: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct WebhooksReply {
    pub webhooks: Vec<WebhookReply>,
}

/// One attempt to deliver an event.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttemptReply {
    /// The message's `webhook-id`.
    pub id: String,
    pub r#type: String,
    /// The link that the event is about. Null for clicks and tests.
    pub short_url: Option<String>,
    pub at: Timestamp,
    /// The first is 1.
    pub attempt: u32,
    pub delivered: bool,
    /// The receiver's answer. Null if none came.
    pub status: Option<u16>,
    pub error: Option<String>,
    /// The earliest time of the next attempt, as it was set when this one failed.
    pub retry_at: Option<Timestamp>,
}
