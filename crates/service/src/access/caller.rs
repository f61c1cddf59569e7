//! Who is calling, and what they may do.

use jiff::Timestamp;
use linnet_domain::{
    Action, Actor, ApiKey, AuditEntry, Link, PersonId, Role, Secret, SecretHash, SecretKind, Title,
    Workspace,
};
use tracing::instrument;

use crate::{Access, ErrorKind, Result, ServiceError, boxed};

/// A caller whose credential has been checked. Only [`Access`] makes one.
#[derive(Clone, Debug)]
pub struct Caller(pub(crate) Identity);

#[derive(Clone, Debug)]
pub(crate) enum Identity {
    Anonymous {
        is_local: bool,
    },
    /// Holds something shaped like a manage token. Only its own link can say whether it is one.
    TokenHolder(SecretHash),
    /// A key or a person, in one workspace.
    Member {
        actor: Actor,
        person: Option<PersonId>,
        name: Option<Title>,
        workspace: Workspace,
        role: Role,
        /// When the key stops working.
        expires_at: Option<Timestamp>,
    },
    Root,
}

impl Access {
    /// A wrong credential is an error: it never falls back to an anonymous call.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn authenticate(&self, secret: &Secret) -> Result<Caller> {
        let hash = secret.hash();
        if self.policy.root_keys().any(|key| key == hash) {
            return Ok(Caller(Identity::Root));
        }
        if secret.looks_like(SecretKind::ManageToken) {
            return Ok(Caller(Identity::TokenHolder(hash)));
        }
        let key =
            self.store.api_key(&secret.key_id().ok_or_else(ServiceError::bad_credential)?).await?;
        self.admit_key(
            &key.filter(|key| key.hash == hash).ok_or_else(ServiceError::bad_credential)?,
        )
        .await
    }

    /// For someone who has shown that they hold the key.
    pub(crate) async fn admit_key(&self, key: &ApiKey) -> Result<Caller> {
        let now = self.clock.now();
        if key.revoked_at.is_some() {
            return Err(ServiceError::bad_credential());
        } else if let Some(end) = key.expires_at.filter(|_| key.has_expired(now)) {
            return Err(ErrorKind::KeyExpired.because(format!("the key expired at {end:.0}")));
        }
        if let Err(error) = self.store.note_key_use(&key.id, now).await {
            tracing::warn!(%error, "a key's last use could not be stored");
        }
        Ok(Caller::holding(key))
    }
}

/// In each check, `action` is what an error says the caller may not do.
impl Caller {
    /// `is_local` if the request came straight from the server's own machine.
    pub fn anonymous(is_local: bool) -> Self {
        Self(Identity::Anonymous { is_local })
    }

    pub(crate) fn holding(key: &ApiKey) -> Self {
        let ApiKey { id, name, workspace, role, expires_at, .. } = key.clone();
        let actor = Actor::from(&id);
        Self(Identity::Member { actor, person: None, name, workspace, role, expires_at })
    }

    /// Linnet itself, for what follows from a change that no caller made.
    pub(crate) fn system(workspace: Workspace) -> Self {
        Self(Identity::Member {
            actor: Actor::system(),
            person: None,
            name: None,
            workspace,
            role: Role::Admin,
            expires_at: None,
        })
    }

    /// When the caller's key stops working.
    pub fn expires_at(&self) -> Option<Timestamp> {
        match self.0 {
            Identity::Member { expires_at, .. } => expires_at,
            _ => None,
        }
    }

    /// The name, workspace and role of the caller's key or person. Root has none of them.
    pub fn membership(&self) -> Option<(Option<&Title>, &Workspace, Role)> {
        match &self.0 {
            Identity::Member { name, workspace, role, .. } => {
                Some((name.as_ref(), workspace, *role))
            }
            _ => None,
        }
    }

    /// `None` without a key or a session.
    pub fn actor(&self) -> Option<Actor> {
        match &self.0 {
            Identity::Anonymous { .. } | Identity::TokenHolder(_) => None,
            Identity::Member { actor, .. } => Some(actor.clone()),
            Identity::Root => Some(Actor::root()),
        }
    }

    /// `None` unless they came by single sign-on.
    pub fn person(&self) -> Option<&PersonId> {
        match &self.0 {
            Identity::Member { person, .. } => person.as_ref(),
            _ => None,
        }
    }

    /// The audit trail's entry for something that the caller does.
    pub(crate) fn did(
        &self,
        action: Action,
        subject: impl ToString,
        workspace: Option<&Workspace>,
        at: Timestamp,
    ) -> AuditEntry {
        AuditEntry {
            at,
            workspace: workspace.cloned(),
            actor: self.actor().unwrap_or_else(Actor::token),
            actor_name: self.membership().and_then(|(name, ..)| name.cloned()),
            action,
            subject: subject.to_string(),
            detail: None,
        }
    }

    pub fn is_root(&self) -> bool {
        matches!(self.0, Identity::Root)
    }

    /// Whether the link is the caller's to see.
    pub(crate) fn reaches(&self, link: &Link) -> bool {
        match &self.0 {
            Identity::Anonymous { .. } => false,
            Identity::TokenHolder(token) => link.origin.manage_token == Some(*token),
            Identity::Member { workspace, .. } => link.workspace.as_ref() == Some(workspace),
            Identity::Root => true,
        }
    }

    pub(crate) fn require_credential(&self) -> Result<()> {
        match self.0 {
            Identity::Anonymous { .. } => Err(ServiceError::credential_needed()),
            _ => Ok(()),
        }
    }

    pub fn require_role(&self, needed: Role, action: &str) -> Result<()> {
        match self.0 {
            Identity::Anonymous { .. } | Identity::TokenHolder(_) => {
                Err(ServiceError::key_needed(action))
            }
            Identity::Member { role, .. } if role < needed => {
                Err(ErrorKind::Forbidden.because(format!("{action} needs the {needed} role")))
            }
            Identity::Member { .. } | Identity::Root => Ok(()),
        }
    }

    pub fn require_root(&self, action: &str) -> Result<()> {
        self.require_role(Role::Read, action)?;
        if self.is_root() { Ok(()) } else { Err(ServiceError::root_needed(action)) }
    }

    /// The caller's own workspace, or the one that root has named, for what only admins may do.
    pub(crate) fn administered(&self, named: Option<&str>, action: &str) -> Result<Workspace> {
        Ok(self.scope(Role::Admin, named, action)?.unwrap_or_default())
    }

    /// The workspace that the caller is confined to, or has named. `None` is root, naming none.
    pub(crate) fn scope(
        &self,
        needed: Role,
        named: Option<&str>,
        action: &str,
    ) -> Result<Option<Workspace>> {
        self.require_role(needed, action)?;
        match (&self.0, named.map(str::parse).transpose()?) {
            (Identity::Member { workspace, .. }, Some(named)) if named != *workspace => {
                Err(ServiceError::root_needed("naming another workspace"))
            }
            (Identity::Member { workspace, .. }, _) => Ok(Some(workspace.clone())),
            (_, named) => Ok(named),
        }
    }
}
