use jiff::SignedDuration;
use linnet_domain::{
    BaseUrl, CodeLength, CompatibleApis, Domain, Host, Networks, Origins, Retention, Schemes,
    SecretHash,
};
use linnet_oidc::Provider;

use crate::access::caller::Identity;
use crate::{Caller, ServiceError};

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
    pub anonymous: Anonymous,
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

/// Who may make links without a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anonymous {
    On,
    Off,
    /// Only requests that come straight from this machine, and not through a proxy.
    Local,
}

impl From<bool> for Anonymous {
    fn from(is_on: bool) -> Self {
        if is_on { Self::On } else { Self::Off }
    }
}

/// Where this deployment runs, so that advice can fit it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Aws,
    Machine,
}

impl Policy {
    pub const DEFAULT_RATE_LIMIT: u32 = 30;

    /// Whether the caller has no key, and may make a link all the same.
    pub fn admits_anonymous(&self, caller: &Caller) -> bool {
        let Identity::Anonymous { is_local } = caller.0 else { return false };
        self.anonymous == Anonymous::On || (self.anonymous == Anonymous::Local && is_local)
    }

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
