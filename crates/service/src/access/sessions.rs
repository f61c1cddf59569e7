//! Sessions of the dashboard. One can do what its key or its person can now, and no more.

use jiff::SignedDuration;
use linnet_domain::{
    Action, AuditEntry, Holder, KeyId, Secret, SecretHash, SecretKind, Session, Workspace,
};
use linnet_store::Write;
use tracing::instrument;

use crate::access::caller::Identity;
use crate::{Access, Caller, Result, ServiceError, boxed};

pub const SESSION_LIFE: SignedDuration = SignedDuration::from_hours(14 * 24);
const TICKET_LIFE: SignedDuration = SignedDuration::from_hours(24);

impl Access {
    /// Returns the new session's token.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn sign_in(&self, key: &Secret) -> Result<Secret> {
        self.sign_in_as(&self.authenticate(key).await?, key.hash()).await
    }

    /// A ticket signs in once, so it can stand in an address where a key should not.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn issue_ticket(&self, key: &Secret) -> Result<Secret> {
        let holder = Holder::Key(key_id(&self.authenticate(key).await?)?);
        self.issue(SecretKind::Ticket, TICKET_LIFE, holder, key.hash(), &[]).await
    }

    /// Whether a ticket would still sign in. Asking does not use it up.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn is_unused(&self, ticket: &Secret) -> Result<bool> {
        Ok(self.ticket_holder(ticket).await?.is_some())
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn sign_in_with_ticket(&self, ticket: &Secret) -> Result<Secret> {
        match self.ticket_holder(ticket).await? {
            Some((caller, key_hash))
                if self.store.delete_session(ticket.hash()).await? == Write::Done =>
            {
                self.sign_in_as(&caller, key_hash).await
            }
            _ => Err(ServiceError::bad_credential()),
        }
    }

    /// `None` if the session has ended, its key no longer works, or its person has no role left.
    /// A person is put in the `wanted` workspace if they have a role there, and otherwise in another.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn resume_session(
        &self,
        token: &Secret,
        wanted: Option<&Workspace>,
    ) -> Result<Option<Caller>> {
        let Some(session) = self.live_session(SecretKind::Session, token).await? else {
            return Ok(None);
        };
        let Holder::Person(id) = &session.holder else {
            return Ok(self.key_holder(&session, token).await?.map(|(caller, _)| caller));
        };
        let provider = self.policy.sign_on();
        if !provider.is_some_and(|provider| session.rests_on(token, provider.fingerprint())) {
            return Ok(None);
        }
        let Some(person) = self.store.person(id).await? else { return Ok(None) };
        let mut callers = self.memberships(&person).await?;
        let chosen = wanted.and_then(|workspace| callers.remove(workspace));
        Ok(chosen.or_else(|| callers.into_values().next()))
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn sign_out(&self, token: &Secret) -> Result<()> {
        Ok(self.store.delete_session(token.hash()).await.map(drop)?)
    }

    /// `basis` is the hash of the key or the provider. The session ends when that changes.
    pub(super) async fn issue(
        &self,
        kind: SecretKind,
        life: SignedDuration,
        holder: Holder,
        basis: SecretHash,
        entries: &[AuditEntry],
    ) -> Result<Secret> {
        let token = Secret::random(&mut rand::rng(), kind);
        let session = Session::new(&token, holder, basis, self.clock.now() + life);
        self.store.save_session(&session, entries).await?;
        Ok(token)
    }

    async fn sign_in_as(&self, caller: &Caller, key_hash: SecretHash) -> Result<Secret> {
        let id = key_id(caller)?;
        let workspace = caller.membership().map(|(_, workspace, _)| workspace);
        let entry = caller.did(Action::KeySignedIn, &id, workspace, self.clock.now());
        self.issue(SecretKind::Session, SESSION_LIFE, Holder::Key(id), key_hash, &[entry]).await
    }

    async fn live_session(&self, kind: SecretKind, token: &Secret) -> Result<Option<Session>> {
        if !token.looks_like(kind) {
            return Ok(None);
        }
        Ok(self
            .store
            .session(token.hash())
            .await?
            .filter(|session| self.clock.now() < session.ends_at))
    }

    async fn ticket_holder(&self, ticket: &Secret) -> Result<Option<(Caller, SecretHash)>> {
        let Some(session) = self.live_session(SecretKind::Ticket, ticket).await? else {
            return Ok(None);
        };
        self.key_holder(&session, ticket).await
    }

    /// Who a key's token stands for, with the hash of that key.
    async fn key_holder(
        &self,
        session: &Session,
        token: &Secret,
    ) -> Result<Option<(Caller, SecretHash)>> {
        let Holder::Key(id) = &session.holder else { return Ok(None) };
        let is_its_key = |key_hash| session.rests_on(token, key_hash);
        if *id == KeyId::root() {
            let key_hash = self.policy.root_keys().find(|&key_hash| is_its_key(key_hash));
            return Ok(key_hash.map(|key_hash| (Caller(Identity::Root), key_hash)));
        }
        let Some(key) = self.store.api_key(id).await?.filter(|key| is_its_key(key.hash)) else {
            return Ok(None);
        };
        Ok(self.admit_key(&key).await.ok().map(|caller| (caller, key.hash)))
    }
}

fn key_id(caller: &Caller) -> Result<KeyId> {
    let id = if caller.is_root() {
        Some(KeyId::root())
    } else {
        caller.actor().and_then(|actor| actor.key())
    };
    id.ok_or_else(ServiceError::bad_credential)
}
