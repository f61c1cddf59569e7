use futures_util::{StreamExt, TryStreamExt, stream};
use linnet_domain::{ApiKey, KeyId, Page, Role, Secret, Title, descendants};
use linnet_wire::KeyRequest;

use crate::{Access, Caller, ServiceError, parse_cursor};

const ACTION: &str = "managing keys";

impl Access {
    /// The secret is stored hashed, so this is the only time it can be shown.
    pub async fn create_key(
        &self,
        caller: &Caller,
        new: &KeyRequest,
    ) -> Result<(ApiKey, Secret), ServiceError> {
        let workspace =
            caller.scope(Role::Admin, new.workspace.as_deref(), ACTION)?.unwrap_or_default();
        let id = KeyId::random(&mut rand::rng());
        let secret = Secret::for_key(&mut rand::rng(), &id);
        let key = ApiKey {
            id,
            workspace,
            role: new.role.parse().map_err(|_| ServiceError::Role)?,
            name: Title::parse(new.name.as_deref().unwrap_or_default())
                .map_err(|error| ServiceError::Label("name", error))?,
            hash: secret.hash(),
            created_at: self.clock.now(),
            created_by: caller.key().ok_or(ServiceError::KeyNeeded(ACTION))?,
            revoked_at: None,
        };
        self.rate_limits.admit_write(caller).await?;
        self.store.note_workspace(&key.workspace).await?;
        self.store.save_api_key(&key).await?;
        Ok((key, secret))
    }

    /// Root gets every workspace's keys, unless it names one.
    pub async fn list_keys(
        &self,
        caller: &Caller,
        workspace: Option<&str>,
        cursor: Option<&str>,
    ) -> Result<Page<ApiKey>, ServiceError> {
        let workspace = caller.scope(Role::Admin, workspace, ACTION)?;
        Ok(self.store.api_keys(workspace.as_ref(), parse_cursor(cursor)?.as_ref()).await?)
    }

    pub async fn key_details(&self, caller: &Caller, id: &str) -> Result<ApiKey, ServiceError> {
        let scope = caller.scope(Role::Admin, None, ACTION)?;
        let key = self.store.api_key(&KeyId::parse(id).ok_or(ServiceError::KeyNotFound)?).await?;
        key.filter(|key| scope.is_none_or(|own| own == key.workspace))
            .ok_or(ServiceError::KeyNotFound)
    }

    /// The live keys that a key made, and those that they made in turn.
    pub async fn keys_made_by(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<Vec<ApiKey>, ServiceError> {
        let maker = self.key_details(caller, id).await?;
        let (mut keys, mut after) = (Vec::new(), None);
        loop {
            let page = self.store.api_keys(Some(&maker.workspace), after.as_ref()).await?;
            keys.extend(page.items);
            let Some(next) = page.next else { break };
            after = Some(next);
        }
        let mut made = descendants(keys, id, |key| [key.id.as_str(), key.created_by.as_str()]);
        made.retain(|key| key.revoked_at.is_none());
        Ok(made)
    }

    /// The key stays listed, so that `created_by` on its links still names something.
    pub async fn revoke_key(&self, caller: &Caller, id: &str) -> Result<(), ServiceError> {
        self.revoke(self.key_details(caller, id).await?).await
    }

    /// The key goes first, so that it can make no more meanwhile. A repeat finishes what was cut off.
    pub async fn revoke_with_made_keys(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(), ServiceError> {
        self.revoke_key(caller, id).await?;
        let made = stream::iter(self.keys_made_by(caller, id).await?).map(Ok);
        made.try_for_each_concurrent(self.store.writes_at_once(), |key| self.revoke(key)).await
    }

    async fn revoke(&self, mut key: ApiKey) -> Result<(), ServiceError> {
        key.revoked_at.get_or_insert(self.clock.now());
        Ok(self.store.save_api_key(&key).await?)
    }
}
