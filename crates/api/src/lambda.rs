use aws_config::SdkConfig;
use axum::Router;
use jiff::SignedDuration;
use linnet_domain::{Clock, Retention, VisitorHasher};
use linnet_oidc::Provider;
use linnet_runtime::aws::{self, CallTimeout};
use linnet_runtime::{Error, Front, HttpFunction, logs, secrets, settings};
use linnet_service::{Home, Policy, Service};
use linnet_store::Store;

/// An API function on Lambda, set up from its environment.
pub struct ApiFunction {
    sdk: SdkConfig,
    store: Store,
    front: Front,
    service: Service,
}

impl ApiFunction {
    pub async fn start() -> Result<Self, Error> {
        logs::start_for_lambda();
        let front = Front::from_env()?;
        let sdk = aws::load_config(CallTimeout::API).await;
        let policy = Policy {
            home: Home::Aws,
            base_url: settings::BASE_URL.required()?,
            other_hosts: settings::OTHER_HOSTS.optional()?.unwrap_or_default().0,
            schemes: settings::SCHEMES.optional()?.unwrap_or_default(),
            compatible_apis: settings::COMPAT.optional()?.unwrap_or_default(),
            cors_origins: settings::CORS_ORIGINS.optional()?.unwrap_or_default(),
            root_key: secrets::root_key(&sdk).await?.hash(),
            spare_root_key: secrets::spare_root_key(&sdk).await?.map(|key| key.hash()),
            sign_on: provider(&sdk).await?,
            webhook_networks: settings::WEBHOOK_NETWORKS.optional()?.unwrap_or_default(),
            anonymous: settings::ANONYMOUS.required()?.0.into(),
            anonymous_life: settings::ANONYMOUS_MAX_DAYS.optional()?,
            rate_limit: settings::RATE_LIMIT.optional()?.unwrap_or(Policy::DEFAULT_RATE_LIMIT),
            key_rate_limit: settings::KEY_RATE_LIMIT.optional()?.unwrap_or(0),
            code_length: settings::CODE_LENGTH.optional()?.unwrap_or_default(),
            expired_retention: settings::KEEP_EXPIRED_DAYS
                .optional()?
                .unwrap_or(Retention::EXPIRED_LINKS),
            archive_retention: settings::ARCHIVE_DAYS.optional()?.unwrap_or(Retention::ARCHIVE),
            counting_delay: SignedDuration::from_secs(
                settings::COUNTING_DELAY_SECONDS.optional()?.unwrap_or(5).into(),
            ),
        };
        let store = aws::store(&sdk)?;
        Ok(Self {
            service: Service::new(store.clone(), Clock::system(), policy),
            sdk,
            store,
            front,
        })
    }

    pub fn policy(&self) -> &Policy {
        self.service.policy()
    }

    pub async fn visitor_hasher(&self) -> Result<VisitorHasher, Error> {
        secrets::visitor_hasher(&self.sdk, &self.store).await
    }

    pub async fn run(self, router: impl FnOnce(Service) -> Router) -> Result<(), Error> {
        HttpFunction::new(self.front, router(self.service)).run().await
    }
}

async fn provider(sdk: &SdkConfig) -> Result<Option<Provider>, Error> {
    let Some(issuer) = settings::OIDC_ISSUER.optional()? else { return Ok(None) };
    let groups_claim = settings::OIDC_GROUPS_CLAIM.optional()?;
    Ok(Some(Provider {
        issuer: issuer.parse().map_err(|error| settings::OIDC_ISSUER.error(error))?,
        client_id: settings::OIDC_CLIENT_ID.required()?,
        client_secret: secrets::oidc_client_secret(sdk).await?,
        groups_claim: groups_claim.unwrap_or_else(|| Provider::DEFAULT_GROUPS_CLAIM.to_owned()),
    }))
}
