//! `linnet serve`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use linnet_domain::{BaseUrl, CodeLength, Retention};
use linnet_local::{DataFolder, RunningServer, ServerConfig, TrustedProxies};
use linnet_runtime::logs;
use linnet_runtime::settings::{self, HostList, Switch};
use linnet_service::{Dns, Policy, Service};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};

use crate::root_key::RootKey;

#[derive(clap::Args)]
#[command(
    after_help = "The root key is LINNET_ADMIN_KEY. Without it, one is made and shown on first start."
)]
pub struct Options {
    /// The address to listen on
    #[arg(long, env = "LINNET_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,

    #[command(flatten)]
    folder: DataOption,

    /// What short links begin with [default: from --listen]
    #[arg(long, env = settings::BASE_URL.name, value_name = "URL")]
    base_url: Option<BaseUrl>,

    /// Other names that reach this server, which links may therefore not point at
    #[arg(long, env = settings::OTHER_HOSTS.name, value_name = "HOST,...")]
    other_hosts: Option<HostList>,

    /// Whether links can be made without a key [default: on when listening on loopback]
    #[arg(long, env = settings::ANONYMOUS.name, value_name = "on|off")]
    anonymous: Option<Switch>,

    /// The longest that a link made without a key may live [default: no limit]
    #[arg(long, env = settings::ANONYMOUS_MAX_DAYS.name, value_name = "DAYS")]
    anonymous_max_days: Option<Retention>,

    /// Anonymous creates, and abuse reports, a minute from one address; 0 is off
    #[arg(long, env = settings::RATE_LIMIT.name, value_name = "N", default_value_t = Policy::DEFAULT_RATE_LIMIT)]
    rate_limit: u32,

    /// Write requests a minute with one key; 0 is off
    #[arg(long, env = settings::KEY_RATE_LIMIT.name, value_name = "N", default_value_t = 0)]
    key_rate_limit: u32,

    /// The DNS server that verifies branded domains, such as 192.0.2.53:53 [default: the system's]
    #[arg(long, env = settings::DNS_SERVER.name, value_name = "ADDR")]
    dns_server: Option<SocketAddr>,

    /// The length of random codes, 4 to 32
    #[arg(long, env = settings::CODE_LENGTH.name, value_name = "N", default_value_t)]
    code_length: CodeLength,

    /// How long an expired link with a random code answers 410 before it is deleted
    #[arg(long, env = settings::KEEP_EXPIRED_DAYS.name, value_name = "DAYS", default_value_t = Retention::EXPIRED_LINKS)]
    keep_expired_days: Retention,

    /// How long single clicks are kept; totals are kept for good
    #[arg(long, env = "LINNET_ARCHIVE_DAYS", value_name = "DAYS", default_value_t = Retention::ARCHIVE)]
    archive_days: Retention,

    /// Peers whose X-Forwarded-For and CloudFront-Viewer-Country are believed [default: none]
    #[arg(long, env = "LINNET_TRUSTED_PROXIES", value_name = "CIDR,...")]
    trusted_proxies: Option<TrustedProxies>,

    /// For development: open the embedded DynamoDB and Kinesis on this loopback address
    #[arg(long, env = "LINNET_ENGINES", value_name = "ADDR", value_parser = loopback_address)]
    engines: Option<SocketAddr>,
}

#[derive(clap::Args)]
pub struct DataOption {
    /// The folder for everything that lasts
    #[arg(long, env = "LINNET_DATA", value_name = "DIR", default_value = "./linnet-data")]
    pub data: PathBuf,
}

pub async fn run(options: Options) -> Result<()> {
    logs::start_for_terminal();
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let folder = DataFolder::open(&options.folder.data)?;
    let root_key = RootKey::find(&folder)?;

    let listener = bind(options.listen, "--listen").await?;
    let engines_listener = match options.engines {
        Some(address) => Some(bind(address, "--engines").await?),
        None => None,
    };
    let address = listener.local_addr()?;
    let policy = Policy {
        base_url: options.base_url.map_or_else(|| local_url(address).parse(), Ok)?,
        other_hosts: options.other_hosts.unwrap_or_default().0,
        root_key: root_key.hash(),
        anonymous: options.anonymous.map_or(address.ip().is_loopback(), |switch| switch.0),
        anonymous_life: options.anonymous_max_days,
        rate_limit: options.rate_limit,
        key_rate_limit: options.key_rate_limit,
        code_length: options.code_length,
        expired_retention: options.keep_expired_days,
    };
    let engines_address = engines_listener.as_ref().map(TcpListener::local_addr).transpose()?;

    let config = ServerConfig {
        listener,
        engines_listener,
        policy,
        hashing_secret: settings::HASHING_SECRET
            .optional()?
            .map_or_else(|| folder.hashing_secret(), Ok)?,
        dns: Dns(options.dns_server),
        trusted_proxies: options.trusted_proxies.unwrap_or_default(),
        archive_retention: options.archive_days,
    };
    let server = RunningServer::start(&folder, config).await?;
    let message =
        start_message(address, engines_address, &folder, server.service(), &root_key).await?;
    io::stdout().write_all(message.as_bytes())?;
    if let RootKey::New(key) = root_key {
        folder.set_root_key(key.hash())?;
    }

    tokio::select! {
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    Ok(server.stop().await?)
}

async fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let bound = TcpListener::bind(address).await;
    bound
        .with_context(|| format!("cannot listen on {address} (choose another address with {flag})"))
}

fn loopback_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = text.parse().ok().filter(|address: &SocketAddr| address.ip().is_loopback());
    address.ok_or("must be a loopback address such as 127.0.0.1:4566, because the engines check no credentials")
}

fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

async fn start_message(
    address: SocketAddr,
    engines: Option<SocketAddr>,
    folder: &DataFolder,
    service: &Service,
    root_key: &RootKey,
) -> Result<String> {
    let (url, policy) = (local_url(address), service.policy());
    let mut lines = vec![
        format!("Linnet is running at {url}"),
        format!("  Short links  {}/CODE", policy.base_url),
        format!("  Dashboard    {url}/app/"),
        format!("  Data folder  {}", folder.path().display()),
    ];
    lines.extend(engines.map(|address| format!("  Engines      http://{address}")));
    if let RootKey::New(key) = root_key {
        lines.push(format!("  Root key     {}  (shown only now; keep it)", key.reveal()));
        let ticket = service.issue_ticket(key).await?;
        lines.push("\nSign in to the dashboard (this works once, within a day):".to_owned());
        lines.push(format!("  {url}/app/sign-in?ticket={}", ticket.reveal()));
    }
    let credential =
        if policy.anonymous { "" } else { r#" -H "Authorization: Bearer $LINNET_KEY""# };
    let advice = if policy.anonymous { "" } else { ", with your key in LINNET_KEY" };
    lines.push(format!("\nShorten a link{advice}:"));
    lines.push(format!(
        r#"  curl {url}/v1/links{credential} -d '{{"url": "https://example.com/"}}'"#
    ));
    Ok(lines.join("\n") + "\n")
}
