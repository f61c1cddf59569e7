//! Every setting that a function reads from its environment.
//!
//! A missing or malformed one stops the function at start. `docs/reference/settings.md` explains each.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::net::SocketAddr;
use std::str::FromStr;

use linnet_domain::{
    BaseUrl, CodeLength, CompatibleApis, Host, HostError, Networks, Origins, Retention, Schemes,
    Secret,
};

pub const LINKS_TABLE: Setting<String> = Setting::named("LINNET_LINKS_TABLE");
pub const SUMMARIES_TABLE: Setting<String> = Setting::named("LINNET_SUMMARIES_TABLE");
pub const LIMITS_TABLE: Setting<String> = Setting::named("LINNET_LIMITS_TABLE");
pub const HOME_REGION: Setting<String> = Setting::named("LINNET_HOME_REGION");
pub const FRONT: Setting<String> = Setting::named("LINNET_FRONT");
pub const ORIGIN_SECRET_A: Setting<Secret> = Setting::named("LINNET_ORIGIN_SECRET_A");
pub const ORIGIN_SECRET_B: Setting<Secret> = Setting::named("LINNET_ORIGIN_SECRET_B");

pub const BASE_URL: Setting<BaseUrl> = Setting::named("LINNET_BASE_URL");
pub const OTHER_HOSTS: Setting<HostList> = Setting::named("LINNET_OTHER_HOSTS");
pub const SCHEMES: Setting<Schemes> = Setting::named("LINNET_SCHEMES");
pub const COMPAT: Setting<CompatibleApis> = Setting::named("LINNET_COMPAT");
pub const CORS_ORIGINS: Setting<Origins> = Setting::named("LINNET_CORS_ORIGINS");
pub const ADMIN_KEY: Setting<Secret> = Setting::named("LINNET_ADMIN_KEY");
pub const ADMIN_KEY_ARN: Setting<String> = Setting::named("LINNET_ADMIN_KEY_ARN");
pub const SPARE_ADMIN_KEY_ARN: Setting<String> = Setting::named("LINNET_SPARE_ADMIN_KEY_ARN");
pub const ANONYMOUS: Setting<Switch> = Setting::named("LINNET_ANONYMOUS");
pub const ANONYMOUS_MAX_DAYS: Setting<Retention> = Setting::named("LINNET_ANONYMOUS_MAX_DAYS");
pub const RATE_LIMIT: Setting<u32> = Setting::named("LINNET_RATE_LIMIT");
pub const KEY_RATE_LIMIT: Setting<u32> = Setting::named("LINNET_KEY_RATE_LIMIT");
pub const DNS_SERVER: Setting<SocketAddr> = Setting::named("LINNET_DNS_SERVER");
pub const CODE_LENGTH: Setting<CodeLength> = Setting::named("LINNET_CODE_LENGTH");
pub const KEEP_EXPIRED_DAYS: Setting<Retention> = Setting::named("LINNET_KEEP_EXPIRED_DAYS");
pub const ARCHIVE_DAYS: Setting<Retention> = Setting::named("LINNET_ARCHIVE_DAYS");

pub const OIDC_CLIENT_ID: Setting<String> = Setting::named("LINNET_OIDC_CLIENT_ID");
pub const OIDC_CLIENT_SECRET: Setting<String> = Setting::named("LINNET_OIDC_CLIENT_SECRET");
pub const OIDC_CLIENT_SECRET_ARN: Setting<String> = Setting::named("LINNET_OIDC_CLIENT_SECRET_ARN");
pub const OIDC_GROUPS_CLAIM: Setting<String> = Setting::named("LINNET_OIDC_GROUPS_CLAIM");
pub const OIDC_ISSUER: Setting<String> = Setting::named("LINNET_OIDC_ISSUER");
pub const WEBHOOK_NETWORKS: Setting<Networks> = Setting::named("LINNET_WEBHOOK_NETWORKS");

pub const HASHING_SECRET: Setting<Secret> = Setting::named("LINNET_HASHING_SECRET");
pub const HASHING_SECRET_ARN: Setting<String> = Setting::named("LINNET_HASHING_SECRET_ARN");
pub const ARCHIVE: Setting<String> = Setting::named("LINNET_ARCHIVE");

pub const CLICK_SOURCE: Setting<String> = Setting::named("LINNET_CLICK_SOURCE");
pub const CLICK_STREAM: Setting<String> = Setting::named("LINNET_CLICK_STREAM");
pub const LOG_BUCKET: Setting<String> = Setting::named("LINNET_LOG_BUCKET");
pub const COUNTING_DELAY_SECONDS: Setting<u32> = Setting::named("LINNET_COUNTING_DELAY_SECONDS");
pub const OUTAGE_GRACE_SECONDS: Setting<u32> = Setting::named("LINNET_OUTAGE_GRACE_SECONDS");

pub struct Setting<T> {
    pub name: &'static str,
    kind: PhantomData<T>,
}

/// Names the setting and never its value, which may be a secret.
#[derive(thiserror::Error)]
#[error("the setting {name} {problem}")]
pub struct SettingError {
    name: &'static str,
    problem: String,
}

/// `on` or `off`.
#[derive(Clone, Copy, Debug)]
pub struct Switch(pub bool);

/// Host names with commas between them.
#[derive(Clone, Debug, Default)]
pub struct HostList(pub Vec<Host>);

impl<T: FromStr<Err: Display>> Setting<T> {
    const fn named(name: &'static str) -> Self {
        Self { name, kind: PhantomData }
    }

    pub fn required(&self) -> Result<T, SettingError> {
        self.optional()?.ok_or_else(|| self.error("is missing"))
    }

    /// An empty value counts as none, since a template cannot easily leave a variable out.
    pub fn optional(&self) -> Result<Option<T>, SettingError> {
        let text = std::env::var_os(self.name).filter(|text| !text.is_empty());
        text.map(|text| text.to_string_lossy().parse().map_err(|error| self.error(error)))
            .transpose()
    }

    pub fn error(&self, problem: impl Display) -> SettingError {
        SettingError { name: self.name, problem: problem.to_string() }
    }
}

/// A function's `main` prints its error with `Debug`.
impl fmt::Debug for SettingError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl FromStr for HostList {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        text.split(',')
            .map(str::trim)
            .filter(|host| !host.is_empty())
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

impl FromStr for Switch {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "on" => Ok(Self(true)),
            "off" => Ok(Self(false)),
            _ => Err("must be on or off"),
        }
    }
}
