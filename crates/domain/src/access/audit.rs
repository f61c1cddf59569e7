use jiff::Timestamp;
use strum::{Display, EnumString};

use crate::{Actor, Title, Workspace};

/// One line of the audit trail. It never holds a secret, a visitor's address or a link's content.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditEntry {
    pub at: Timestamp,
    /// `None` for what concerns the whole deployment, which only root sees.
    pub workspace: Option<Workspace>,
    pub actor: Actor,
    pub actor_name: Option<Title>,
    pub action: Action,
    /// What was acted on, such as a key's id or a host.
    pub subject: String,
    /// Such as the role that was given.
    pub detail: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Display, EnumString)]
pub enum Action {
    #[strum(serialize = "key.created")]
    KeyCreated,
    #[strum(serialize = "key.revoked")]
    KeyRevoked,
    #[strum(serialize = "key.handed_over")]
    KeyHandedOver,
    #[strum(serialize = "key.signed_in")]
    KeySignedIn,
    #[strum(serialize = "person.signed_in")]
    PersonSignedIn,
    #[strum(serialize = "member.added")]
    MemberAdded,
    #[strum(serialize = "member.changed")]
    MemberChanged,
    #[strum(serialize = "member.removed")]
    MemberRemoved,
    #[strum(serialize = "member.joined")]
    MemberJoined,
    #[strum(serialize = "grant.set")]
    GrantSet,
    #[strum(serialize = "grant.removed")]
    GrantRemoved,
    #[strum(serialize = "workspace.created")]
    WorkspaceCreated,
    #[strum(serialize = "workspace.changed")]
    WorkspaceChanged,
    #[strum(serialize = "domain.claimed")]
    DomainClaimed,
    #[strum(serialize = "domain.verified")]
    DomainVerified,
    #[strum(serialize = "domain.changed")]
    DomainChanged,
    #[strum(serialize = "domain.retired")]
    DomainRetired,
    #[strum(serialize = "domain.released")]
    DomainReleased,
    #[strum(serialize = "denylist.added")]
    DenylistAdded,
    #[strum(serialize = "denylist.removed")]
    DenylistRemoved,
    #[strum(serialize = "link.blocked")]
    LinkBlocked,
    #[strum(serialize = "link.unblocked")]
    LinkUnblocked,
    #[strum(serialize = "link.moved")]
    LinkMoved,
    #[strum(serialize = "link.erased")]
    LinkErased,
    #[strum(serialize = "clicks.erased")]
    ClicksErased,
    #[strum(serialize = "import.undone")]
    ImportUndone,
    #[strum(serialize = "share.created")]
    ShareCreated,
    #[strum(serialize = "share.revoked")]
    ShareRevoked,
    #[strum(serialize = "webhook.created")]
    WebhookCreated,
    #[strum(serialize = "webhook.changed")]
    WebhookChanged,
    #[strum(serialize = "webhook.paused")]
    WebhookPaused,
    #[strum(serialize = "webhook.resumed")]
    WebhookResumed,
    #[strum(serialize = "webhook.deleted")]
    WebhookDeleted,
    /// One that a newer Linnet wrote.
    #[strum(default)]
    Unknown(String),
}

impl AuditEntry {
    pub fn with_detail(self, detail: impl ToString) -> Self {
        Self { detail: Some(detail.to_string()), ..self }
    }
}
