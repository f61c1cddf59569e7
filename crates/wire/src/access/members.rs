//! Members, and the grants that let in a whole mail domain or group.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"role": "write"})))]
pub struct MemberRequest {
    /// `read`, `write` or `admin`.
    pub role: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MemberReply {
    /// The address under which they became a member.
    pub email: String,
    pub workspace: String,
    pub role: String,
    /// The role comes from a grant, and goes with it.
    pub by_grant: bool,
    /// Null, like the next two, until they have signed in.
    pub name: Option<String>,
    /// The address that the provider gave at their last sign-in.
    pub current_email: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub signed_in_at: Option<Timestamp>,
    #[schema(value_type = String, format = DateTime)]
    pub added_at: Timestamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct MembersReply {
    pub members: Vec<MemberReply>,
    pub next_cursor: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RemovalQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    /// Also revoke the keys that they made in this workspace, and those that the keys made.
    pub cascade: Option<bool>,
}

/// Give either `domain` or `group`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"domain": "example.com", "role": "read"})))]
pub struct GrantRequest {
    /// What follows the `@` in their mail addresses.
    pub domain: Option<String>,
    /// As the sign-on provider names it.
    pub group: Option<String>,
    /// `read`, `write` or `admin`.
    pub role: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct GrantQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    /// Give either this or `group`.
    pub domain: Option<String>,
    pub group: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GrantReply {
    pub workspace: String,
    pub domain: Option<String>,
    pub group: Option<String>,
    pub role: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GrantsReply {
    pub grants: Vec<GrantReply>,
}
