use std::net::SocketAddr;
use std::path::PathBuf;

use linnet_domain::{BaseUrl, CodeLength, CompatibleApis, Networks, Origins, Retention, Schemes};
use linnet_oidc::{Issuer, Provider};
use linnet_runtime::settings::{self, HostList, Switch};
use linnet_server::TrustedProxies;
use linnet_service::Policy;
use reqwest::header::HeaderName;

#[derive(clap::Args)]
#[command(
    after_help = "The root key is LINNET_ADMIN_KEY. Without it, one is made and shown on first start.\nThe sign-on provider's client secret is LINNET_OIDC_CLIENT_SECRET."
)]
pub struct Options {
    /// The address to listen on
    #[arg(long, env = "LINNET_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: SocketAddr,

    #[command(flatten)]
    pub folder: DataOption,

    /// What short links begin with [default: from --listen]
    #[arg(long, env = settings::BASE_URL.name, value_name = "URL")]
    pub base_url: Option<BaseUrl>,

    /// Other host names of this server. Links may not lead to them, since that would be a loop
    #[arg(long, env = settings::OTHER_HOSTS.name, value_name = "HOST,...")]
    pub other_hosts: Option<HostList>,

    /// Whether links can be made without a key [default: only from this machine itself, and only
    /// while --listen and the base URL are on loopback]
    #[arg(long, env = settings::ANONYMOUS.name, value_name = "on|off")]
    pub anonymous: Option<Switch>,

    /// The longest that a link made without a key may live [default: no limit]
    #[arg(long, env = settings::ANONYMOUS_MAX_DAYS.name, value_name = "DAYS")]
    pub anonymous_max_days: Option<Retention>,

    /// How many links one IP address may make a minute without a key, and how many abuse reports it may
    /// send; 0 is no limit
    #[arg(long, env = settings::RATE_LIMIT.name, value_name = "N", default_value_t = Policy::DEFAULT_RATE_LIMIT)]
    pub rate_limit: u32,

    /// How many changes one key may make a minute; 0 is no limit
    #[arg(long, env = settings::KEY_RATE_LIMIT.name, value_name = "N", default_value_t = 0)]
    pub key_rate_limit: u32,

    /// The DNS server that verifies branded domains, such as 192.0.2.53:53 [default: the system's]
    #[arg(long, env = settings::DNS_SERVER.name, value_name = "ADDR")]
    pub dns_server: Option<SocketAddr>,

    /// The length of random codes, 4 to 32
    #[arg(long, env = settings::CODE_LENGTH.name, value_name = "N", default_value_t)]
    pub code_length: CodeLength,

    /// Kinds of target that are allowed besides http and https, such as mailto,tel,myapp
    #[arg(long, env = settings::SCHEMES.name, value_name = "SCHEME,...")]
    pub schemes: Option<Schemes>,

    /// Also answer these shorteners' APIs, so that their clients keep working
    #[arg(long, env = settings::COMPAT.name, value_name = "shlink,yourls")]
    pub compat: Option<CompatibleApis>,

    /// Sites whose pages may call /v1, such as https://intranet.example.com [default: none]
    #[arg(long, env = settings::CORS_ORIGINS.name, value_name = "ORIGIN,...")]
    pub cors_origins: Option<Origins>,

    /// How long an expired link with a random code answers 410 before it is deleted
    #[arg(long, env = settings::KEEP_EXPIRED_DAYS.name, value_name = "DAYS", default_value_t = Retention::EXPIRED_LINKS)]
    pub keep_expired_days: Retention,

    /// How long single clicks are kept; totals are kept for good
    #[arg(long, env = "LINNET_ARCHIVE_DAYS", value_name = "DAYS", default_value_t = Retention::ARCHIVE)]
    pub archive_days: Retention,

    /// Proxies in front of Linnet, whose X-Forwarded-For, X-Forwarded-Host and country headers are
    /// believed; or none. An https base URL needs this
    #[arg(long, env = "LINNET_TRUSTED_PROXIES", value_name = "CIDR,...")]
    pub trusted_proxies: Option<TrustedProxies>,

    /// The header in which a trusted proxy names the visitor's country [default: CloudFront-Viewer-Country]
    #[arg(long, env = "LINNET_COUNTRY_HEADER", value_name = "NAME", requires = "trusted_proxies")]
    pub country_header: Option<HeaderName>,

    /// A file of countries in MaxMind's format, for visitors whose country no proxy names
    #[arg(long, env = "LINNET_GEOIP", value_name = "FILE")]
    pub geoip: Option<PathBuf>,

    /// Serve Prometheus metrics at /metrics on this address, which asks for no key
    #[arg(long, env = "LINNET_METRICS", value_name = "ADDR")]
    pub metrics: Option<SocketAddr>,

    /// How the log on standard error is written
    #[arg(long, env = "LINNET_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,

    /// The OpenID Connect provider at which people sign in, such as https://accounts.google.com
    #[arg(long, env = settings::OIDC_ISSUER.name, value_name = "URL", requires = "oidc_client_id")]
    pub oidc_issuer: Option<Issuer>,

    /// The id under which Linnet is registered at that provider
    #[arg(long, env = settings::OIDC_CLIENT_ID.name, value_name = "ID", requires = "oidc_issuer")]
    pub oidc_client_id: Option<String>,

    /// The field of that provider's ID token that lists a person's groups
    #[arg(long, env = settings::OIDC_GROUPS_CLAIM.name, value_name = "NAME", default_value = Provider::DEFAULT_GROUPS_CLAIM)]
    pub oidc_groups_claim: String,

    /// Private networks that webhooks may be sent to, also by plain http [default: none]
    #[arg(long, env = settings::WEBHOOK_NETWORKS.name, value_name = "CIDR,...")]
    pub webhook_networks: Option<Networks>,

    /// Start although LINNET_HASHING_SECRET is not what it was. Every visitor then counts as new, and
    /// earlier clicks can no longer be erased by address
    #[arg(long, env = "LINNET_CHANGE_HASHING_SECRET")]
    pub change_hashing_secret: bool,

    /// For development: serve emulators of DynamoDB and Kinesis on this loopback address. It converts
    /// the data folder to the form that 0.1.0 used
    #[arg(long, env = "LINNET_ENGINES", value_name = "ADDR", value_parser = loopback_address)]
    pub engines: Option<SocketAddr>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct DataOption {
    /// The folder that holds the links, clicks and secrets
    #[arg(long, env = "LINNET_DATA", value_name = "DIR", default_value = "./linnet-data")]
    pub data: PathBuf,
}

fn loopback_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.parse().ok().filter(|address: &SocketAddr| address.ip().is_loopback());
    address.ok_or("must be a loopback address such as 127.0.0.1:4566, because the engines check no credentials")
}
