//! Secrets that are not in variables, since anyone who may view a function can read its variables.

use aws_config::SdkConfig;
use linnet_domain::{Secret, SecretKind, VisitorHasher};
use linnet_runtime::logs;
use linnet_settings::variables::{self, Setting, SettingError};
use linnet_store::Store;

use crate::Error;

/// Development has no Secrets Manager, and gives the key itself.
pub async fn root_key(sdk: &SdkConfig) -> Result<Secret, SettingError> {
    fetch(sdk, &variables::ADMIN_KEY_ARN).await?.map_or_else(|| variables::ADMIN_KEY.required(), Ok)
}

pub async fn spare_root_key(sdk: &SdkConfig) -> Result<Option<Secret>, SettingError> {
    fetch(sdk, &variables::SPARE_ADMIN_KEY_ARN).await
}

/// The secret in the table is the one that counts, and never changes. The first function to start stores
/// it there: the one from Secrets Manager, or a random one if the stack has none. So changing the click
/// source keeps it.
pub async fn visitor_hasher(sdk: &SdkConfig, store: &Store) -> Result<VisitorHasher, Error> {
    if let Some(given) = variables::HASHING_SECRET.optional()? {
        return Ok(VisitorHasher::new(&given));
    }
    if let Some(stored) = store.hashing_secret().await? {
        return Ok(VisitorHasher::new(&stored));
    }
    let first = fetch(sdk, &variables::HASHING_SECRET_ARN).await?;
    let first = first.unwrap_or_else(|| Secret::random(&mut rand::rng(), SecretKind::Hashing));
    Ok(VisitorHasher::new(&store.adopt_hashing_secret(first).await?))
}

/// The provider chose it, so it need not be as long as a key.
pub async fn oidc_client_secret(sdk: &SdkConfig) -> Result<Option<Secret>, SettingError> {
    let text = fetch_text(sdk, &variables::OIDC_CLIENT_SECRET_ARN).await?;
    Ok(text.or(variables::OIDC_CLIENT_SECRET.optional()?).map(|text| Secret::offered(text.trim())))
}

async fn fetch(sdk: &SdkConfig, arn: &Setting<String>) -> Result<Option<Secret>, SettingError> {
    let secret = fetch_text(sdk, arn).await?.map(|text| text.trim().parse());
    secret.transpose().map_err(|error| arn.error(format!("names a secret that {error}")))
}

async fn fetch_text(
    sdk: &SdkConfig,
    arn: &Setting<String>,
) -> Result<Option<String>, SettingError> {
    let Some(secret_id) = arn.optional()? else { return Ok(None) };
    let request = aws_sdk_secretsmanager::Client::new(sdk).get_secret_value().secret_id(secret_id);
    let reply = request.send().await.map_err(|error| {
        arn.error(format!("names a secret that cannot be read: {}", logs::with_causes(&error)))
    })?;
    Ok(Some(reply.secret_string.unwrap_or_default()))
}
