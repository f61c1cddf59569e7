use jiff::Timestamp;
use linnet_domain::{
    Action, Actor, ApiKey, AuditEntry, ExpiryError, KeyId, Page, Role, Secret, Title, parse_time,
};
use linnet_wire::KeyRequest;
use tracing::instrument;

use crate::{
    Access, Caller, ErrorKind, Fallout, Result, ServiceError, boxed, parse_cursor, parse_role,
};

const ACTION: &str = "managing keys";

/// Only hashes are stored, so this is the only time that either can be shown.
pub enum NewKey {
    Secret(Secret),
    /// A page that gives the secret to the first who asks.
    HandoverUrl(String),
}

pub struct KeyDetails {
    pub key: ApiKey,
    /// The start of that day, in UTC.
    pub last_used_at: Option<Timestamp>,
}

impl Access {
    #[instrument(skip_all)]
    #[boxed]
    pub async fn create_key(&self, caller: &Caller, new: &KeyRequest) -> Result<(ApiKey, NewKey)> {
        let workspace = caller.administered(new.workspace.as_deref(), ACTION)?;
        let id = KeyId::random(&mut rand::rng());
        let now = self.clock.now();
        let expires_at =
            new.expires_at.as_deref().map(|text| parse_time("expires_at", text)).transpose()?;
        if let Some(end) = expires_at.filter(|&end| end <= now) {
            return Err(ExpiryError::Past(end).into());
        }
        // Otherwise a key that is lent for an hour could make itself a lasting one.
        if let Some(own_end) = caller.expires_at().filter(|&own_end| expires_at > Some(own_end)) {
            return Err(ExpiryError::BeyondMaker(own_end).into());
        }
        let expires_at = expires_at.or(caller.expires_at());
        let (hash, handover, shown) = if new.handover == Some(true) {
            let (handover, hash, url) = self.new_handover(&id);
            (hash, Some(handover), NewKey::HandoverUrl(url))
        } else {
            let secret = Secret::for_key(&mut rand::rng(), &id);
            (secret.hash(), None, NewKey::Secret(secret))
        };
        let key = ApiKey {
            id,
            workspace,
            role: parse_role(&new.role)?,
            name: Title::parse(new.name.as_deref().unwrap_or_default())
                .map_err(|error| ErrorKind::InvalidText.on("name", error))?,
            hash,
            created_at: now,
            created_by: caller.actor().ok_or_else(|| ServiceError::key_needed(ACTION))?,
            expires_at,
            revoked_at: None,
        };
        self.rate_limits.admit_write(caller).await?;
        self.store.note_workspace(&key.workspace).await?;
        let entry = self.key_entry(caller, Action::KeyCreated, &key);
        self.store.save_api_key(&key, handover.as_ref(), &entry).await?;
        Ok((key, shown))
    }

    /// Root gets every workspace's keys, unless it names one.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn list_keys(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<KeyDetails>> {
        let workspace = caller.scope(Role::Admin, workspace, ACTION)?;
        let page = self.store.api_keys(workspace.as_ref(), parse_cursor(cursor)?.as_ref()).await?;
        let ids: Vec<_> = page.items.iter().map(|key| &key.id).collect();
        let mut uses = self.store.last_uses(&ids).await?.into_iter();
        page.try_map(|key| Ok(KeyDetails { key, last_used_at: uses.next().flatten() }))
    }

    #[instrument(skip_all)]
    #[boxed]
    pub async fn find_key(&self, caller: &Caller, id: &str) -> Result<ApiKey> {
        let scope = caller.scope(Role::Admin, None, ACTION)?;
        let not_found =
            || ErrorKind::KeyNotFound.because("no key has this id, or it is not your workspace's");
        let key = self.store.api_key(&KeyId::parse(id).ok_or_else(not_found)?).await?;
        key.filter(|key| scope.is_none_or(|own| own == key.workspace)).ok_or_else(not_found)
    }

    /// What revoking a key with `cascade` would stop.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn fallout_of_key(&self, caller: &Caller, id: &str) -> Result<Fallout> {
        let key = self.find_key(caller, id).await?;
        self.fallout(&key.workspace, &[(Actor::from(&key.id), None)]).await
    }

    /// The key stays listed, so that `created_by` on its links still names something.
    ///
    /// `cascade` also revokes the keys that came from it, and pauses the webhooks of them all. It goes first,
    /// so that it can make no more meanwhile. A repeat finishes what was cut off.
    #[instrument(skip_all)]
    #[boxed]
    pub async fn revoke_key(&self, caller: &Caller, id: &str, cascade: bool) -> Result<()> {
        let key = self.find_key(caller, id).await?;
        self.revoke(caller, key.clone()).await?;
        if cascade {
            self.stop_fallout(caller, &key.workspace, &[(Actor::from(&key.id), None)]).await?;
        }
        Ok(())
    }

    pub(super) fn key_entry(&self, caller: &Caller, action: Action, key: &ApiKey) -> AuditEntry {
        let name = key.name.as_ref().map(|name| format!(", named {name}")).unwrap_or_default();
        let entry = caller.did(action, &key.id, Some(&key.workspace), self.clock.now());
        entry.with_detail(format_args!("{} role{name}", key.role))
    }

    pub(super) async fn revoke(&self, caller: &Caller, key: ApiKey) -> Result<()> {
        if key.revoked_at.is_some() {
            return Ok(());
        }
        let entry = self.key_entry(caller, Action::KeyRevoked, &key);
        Ok(self
            .store
            .save_api_key(&ApiKey { revoked_at: Some(entry.at), ..key }, None, &entry)
            .await?)
    }
}
