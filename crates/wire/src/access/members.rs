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
    pub signed_in_at: Option<Timestamp>,
    pub added_at: Timestamp,
    /// In the reply to a change: the role that they had, if they were a member.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_role: Option<String>,
    /// In the reply to a change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<StoppedReply>,
}

/// What stops because people lose a role.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct StoppedReply {
    /// They are revoked.
    pub keys: Vec<StoppedKey>,
    /// They are paused.
    pub webhooks: Vec<StoppedWebhook>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StoppedKey {
    pub id: String,
    pub role: String,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct StoppedWebhook {
    pub id: String,
    pub url: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct RoleChangeQuery {
    /// For the root key: the workspace to act in.
    pub workspace: Option<String>,
    /// Unless it is false, whoever loses a role also loses the keys above what is left to them, with the keys
    /// that came from those. If they are no admin any more, the webhooks that they made or pointed are paused.
    pub cascade: Option<bool>,
    /// Say what would stop, and change nothing.
    pub dry_run: Option<bool>,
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
    /// As when a member is removed.
    pub cascade: Option<bool>,
    /// Say what would stop, and change nothing.
    pub dry_run: Option<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GrantReply {
    pub workspace: String,
    pub domain: Option<String>,
    pub group: Option<String>,
    pub role: String,
    /// In the reply to a change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stopped: Option<StoppedReply>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct GrantsReply {
    pub grants: Vec<GrantReply>,
}
