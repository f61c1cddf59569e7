//! Every setting that the server and the functions have in common, and those that only a variable can give.
//! `docs/reference/settings.md` explains each.

pub mod variables;

use std::net::SocketAddr;
use std::ops::Deref;
use std::str::FromStr;

use clap::builder::Resettable;
use clap::{Arg, Args, Command, FromArgMatches};
use linnet_domain::{
    BaseUrl, CodeLength, CompatibleApis, Host, HostError, Issuer, Networks, Origins, Retention,
    Schemes,
};

pub use variables::SettingError;

// Each is a flag of `linnet serve`, and a variable both there and on Lambda. A list is empty by default.
#[derive(Args, Clone, Debug)]
pub struct Settings {
    /// What short links begin with [default: from --listen]
    #[arg(long, env = variables::BASE_URL.name, value_name = "URL")]
    pub base_url: Option<BaseUrl>,

    /// Other host names of this server. Links may not lead to them, since that would be a loop
    #[arg(long, env = "LINNET_OTHER_HOSTS", value_name = "HOST,...")]
    #[arg(default_value = "", hide_default_value = true)]
    pub other_hosts: HostList,

    /// Whether links can be made without a key [default: only from this machine itself, and only
    /// while --listen and the base URL are on loopback]
    #[arg(long, env = "LINNET_ANONYMOUS", value_name = "on|off", value_parser = switch)]
    pub anonymous: Option<bool>,

    /// The longest that a link made without a key may live [default: no limit]
    #[arg(long = "anonymous-max-days", env = "LINNET_ANONYMOUS_MAX_DAYS", value_name = "DAYS")]
    pub anonymous_life: Option<Retention>,

    /// How many links one IP address may make a minute without a key, and how many abuse reports it may
    /// send; 0 is no limit
    #[arg(long, env = "LINNET_RATE_LIMIT", value_name = "N", default_value_t = 30)]
    pub rate_limit: u32,

    /// How many changes one key may make a minute; 0 is no limit
    #[arg(long, env = "LINNET_KEY_RATE_LIMIT", value_name = "N", default_value_t = 0)]
    pub key_rate_limit: u32,

    /// The DNS server that verifies branded domains and finds the targets that are checked, such as 192.0.2.53:53 [default: the system's]
    #[arg(long, env = "LINNET_DNS_SERVER", value_name = "ADDR")]
    pub dns_server: Option<SocketAddr>,

    /// The length of random codes, 4 to 32
    #[arg(long, env = "LINNET_CODE_LENGTH", value_name = "N", default_value_t)]
    pub code_length: CodeLength,

    /// Kinds of target that are allowed besides http and https, such as mailto,tel,myapp
    #[arg(long, env = "LINNET_SCHEMES", value_name = "SCHEME,...")]
    #[arg(default_value = "", hide_default_value = true)]
    pub schemes: Schemes,

    /// Also answer these shorteners' APIs, so that their clients keep working
    #[arg(long = "compat", env = "LINNET_COMPAT", value_name = "shlink,yourls")]
    #[arg(default_value = "", hide_default_value = true)]
    pub compatible_apis: CompatibleApis,

    /// Sites whose pages may call /v1, such as https://intranet.example.com [default: none]
    #[arg(long, env = "LINNET_CORS_ORIGINS", value_name = "ORIGIN,...")]
    #[arg(default_value = "", hide_default_value = true)]
    pub cors_origins: Origins,

    /// How long an expired link with a random code answers 410 before it is deleted
    #[arg(long = "keep-expired-days", env = "LINNET_KEEP_EXPIRED_DAYS", value_name = "DAYS")]
    #[arg(default_value_t = Retention::EXPIRED_LINKS)]
    pub expired_retention: Retention,

    /// How long single clicks are kept; totals are kept for good
    #[arg(long = "archive-days", env = "LINNET_ARCHIVE_DAYS", value_name = "DAYS")]
    #[arg(default_value_t = Retention::ARCHIVE)]
    pub archive_retention: Retention,

    /// The OpenID Connect provider at which people sign in, such as https://accounts.google.com
    #[arg(long, env = "LINNET_OIDC_ISSUER", value_name = "URL", requires = "oidc_client_id")]
    pub oidc_issuer: Option<Issuer>,

    /// The id under which Linnet is registered at that provider
    #[arg(long, env = "LINNET_OIDC_CLIENT_ID", value_name = "ID")]
    pub oidc_client_id: Option<String>,

    /// The field of that provider's ID token that lists a person's groups
    #[arg(long, env = "LINNET_OIDC_GROUPS_CLAIM", value_name = "NAME", default_value = "groups")]
    pub oidc_groups_claim: String,

    /// Private networks that webhooks may be sent to, also by plain http [default: none]
    #[arg(long, env = "LINNET_WEBHOOK_NETWORKS", value_name = "CIDR,...")]
    #[arg(default_value = "", hide_default_value = true)]
    pub webhook_networks: Networks,
    /// Private networks in which links' targets may be checked [default: none]
    #[arg(long, env = "LINNET_TARGET_NETWORKS", value_name = "CIDR,...")]
    #[arg(default_value = "", hide_default_value = true)]
    pub target_networks: Networks,
}

/// Host names with commas between them.
#[derive(Clone, Debug)]
pub struct HostList(Vec<Host>);

impl Settings {
    /// For a function. The `required` variables must be there, whatever their defaults.
    pub fn from_env(required: &[&'static str]) -> Result<Self, SettingError> {
        if let Some(name) = required.iter().find(|name| variables::read(name).is_none()) {
            return Err(SettingError::new(name, "is missing"));
        }
        Self::parse(|arg| {
            let name = arg.get_env().unwrap_or_default().to_string_lossy().into_owned();
            match variables::read(&name) {
                // An error then names the variable.
                Some(_) => arg.value_name(name),
                None => arg.env(Resettable::Reset),
            }
        })
    }

    fn parse(adjust: impl FnMut(Arg) -> Arg) -> Result<Self, SettingError> {
        let command = Self::augment_args(Command::new("linnet")).mut_args(adjust);
        let settings =
            command.try_get_matches_from([""]).and_then(|it| Self::from_arg_matches(&it));
        settings.map_err(|error| SettingError(error.to_string()))
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::parse(|arg| arg.env(Resettable::Reset)).expect("the defaults are valid")
    }
}

impl Deref for HostList {
    type Target = [Host];

    fn deref(&self) -> &[Host] {
        &self.0
    }
}

impl FromStr for HostList {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        let hosts = text.split(',').map(str::trim).filter(|host| !host.is_empty());
        hosts.map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

fn switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err("must be on or off"),
    }
}
