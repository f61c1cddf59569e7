//! The audit trail.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct AuditQuery {
    /// For the root key: one workspace in place of the whole deployment.
    pub workspace: Option<String>,
    pub limit: Option<usize>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AuditEntryReply {
    pub at: Timestamp,
    /// A person's mail address, a key's id, `root`, `token` (a link's manage token) or `linnet`.
    pub actor: String,
    /// The name that the person or the key had then.
    pub actor_name: Option<String>,
    /// Such as `key.revoked` or `link.erased`.
    pub action: String,
    /// What was acted on, such as a key's id or a short link.
    pub subject: String,
    /// For people to read, such as the role that was given.
    pub detail: Option<String>,
    /// Null for what concerns the whole deployment.
    pub workspace: Option<String>,
}
