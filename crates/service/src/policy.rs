use jiff::SignedDuration;
use linnet_domain::{
    BaseUrl, CodeLength, CompatibleApis, Domain, Host, Networks, Origins, Retention, Schemes,
    SecretHash,
};
use linnet_oidc::Provider;

use crate::ServiceError;

/// What the operator has decided.
#[derive(Clone, Debug)]
pub struct Policy {
    pub home: Home,
    pub base_url: BaseUrl,
    /// The other names that lead to the default domain. No link may point at them.
    pub other_hosts: Vec<Host>,
    /// What key holders' targets may have besides http and https.
    pub schemes: Schemes,
    pub compatible_apis: CompatibleApis,
    /// Whose pages may call the API.
    pub cors_origins: Origins,
    pub root_key: SecretHash,
    /// A second one, so that either can be replaced while clients use the other.
    pub spare_root_key: Option<SecretHash>,
    /// Where people sign in as themselves.
    pub sign_on: Option<Provider>,
    /// Where webhooks may lead besides the public internet.
    pub webhook_networks: Networks,
    /// Whether links can be made without a key.
    pub anonymous: bool,
    /// Links can be made without a key only because that is the default, although the base URL looks
    /// public. Linnet then warns.
    pub is_open_unawares: bool,
    /// The longest that an anonymous link may live.
    pub anonymous_life: Option<Retention>,
    /// Anonymous creates, and abuse reports, a minute from one address. 0 is no limit.
    pub rate_limit: u32,
    /// Write requests a minute with one key. 0 is no limit.
    pub key_rate_limit: u32,
    pub code_length: CodeLength,
    pub expired_retention: Retention,
    /// How long single clicks are kept.
    pub archive_retention: Retention,
    /// How long a click usually takes to reach the reports.
    pub counting_delay: SignedDuration,
}

/// Where this deployment runs, so that advice can fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Aws,
    Machine,
}

impl Policy {
    pub const DEFAULT_RATE_LIMIT: u32 = 30;

    pub(crate) fn root_keys(&self) -> impl Iterator<Item = SecretHash> {
        std::iter::once(self.root_key).chain(self.spare_root_key)
    }

    /// A host that is not registered has no links here, so that a typing error reaches none.
    pub(crate) fn domain_named(&self, host: Option<&str>) -> Result<Domain, ServiceError> {
        let host = host
            .map(str::parse)
            .transpose()
            .map_err(|error| ServiceError::Host("domain", error))?;
        Ok(host.map_or(Domain::Default, |host| self.base_url.domain_named(host)))
    }
}
