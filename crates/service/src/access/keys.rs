use linnet_domain::{ApiKey, KeyId, Page, Role, Secret, Title};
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

    /// The key stays listed, so that `created_by` on its links still names something.
    pub async fn revoke_key(&self, caller: &Caller, id: &str) -> Result<(), ServiceError> {
        let mut key = self.key_details(caller, id).await?;
        key.revoked_at.get_or_insert(self.clock.now());
        Ok(self.store.save_api_key(&key).await?)
    }
}
