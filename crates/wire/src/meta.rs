//! What the API says of itself, and of a request that failed.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct HealthReply {
    pub status: String,
    pub version: String,
}

/// An error, after RFC 9457.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct ProblemReply {
    pub r#type: String,
    pub title: String,
    pub status: u16,
    /// Stable: match on this.
    pub code: String,
    /// Names the cause and the field, for people.
    pub detail: String,
}
