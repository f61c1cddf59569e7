//! `linnet serve`.

mod exposure;
mod options;
mod signals;
mod variables;

use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use futures_util::future::OptionFuture;
use linnet_domain::Secret;
use linnet_oidc::Provider;
use linnet_runtime::{logs, settings};
use linnet_server::{Countries, DataFolder, RunningServer, ServerConfig};
use linnet_service::{Anonymous, Dns, Home, Policy, SIGN_ON_RETURN_PATH, Service};
use tokio::net::TcpListener;

use self::options::LogFormat;
pub use self::options::{DataOption, Options};
use self::signals::StopSignals;
use crate::root_key::RootKey;

pub async fn run(options: Options) -> Result<()> {
    if options.log_format == LogFormat::Text {
        logs::start_for_terminal();
        return serve(options).await;
    }
    logs::start_as_json(io::stderr);
    serve(options).await.inspect_err(|error| {
        // Whatever reads this log expects nothing but JSON.
        tracing::error!(error = format!("{error:#}"), "the server cannot go on");
        std::process::exit(1)
    })
}

async fn serve(options: Options) -> Result<()> {
    let (mut signals, path) = (StopSignals::listen()?, options.folder.data.clone());
    let started = tokio::select! {
        started = start(options) => started,
        // A conversion can take minutes, and the next start goes on with it.
        () = signals.next() => return Ok(()),
    };
    let (server, _locked_folder) = started.map_err(|error| {
        if DataFolder::is_disk_full(&path) {
            return error.context(format!("the disk that holds {} is full", path.display()));
        }
        error
    })?;

    signals.next().await;
    tracing::info!("stopping");
    Ok(server.stop().await?)
}

async fn start(options: Options) -> Result<(RunningServer, DataFolder)> {
    variables::report_unknown();
    let trusted_proxies = options.proxies()?;
    let anonymous = options.anonymous_creation();
    let read_countries = |file: &Path| {
        Countries::open(file)
            .map_err(|error| anyhow!("cannot read countries from {}: {error}", file.display()))
    };
    let countries = options.geoip.as_deref().map(read_countries).transpose()?;
    let folder = DataFolder::open(&options.folder.data)?;
    let root_key = RootKey::find(&folder)?;

    let listener = bind(options.listen, "--listen").await?;
    let bind_if = async |address: Option<_>, flag| {
        OptionFuture::from(address.map(|address| bind(address, flag))).await.transpose()
    };
    let engines_listener = bind_if(options.engines, "--engines").await?;
    let metrics_listener = bind_if(options.metrics, "--metrics").await?;
    let address = listener.local_addr()?;
    let client_secret =
        settings::OIDC_CLIENT_SECRET.optional()?.map(|text| Secret::offered(text.trim()));
    let sign_on = options.oidc_issuer.zip(options.oidc_client_id).map(|(issuer, client_id)| {
        Provider { issuer, client_id, client_secret, groups_claim: options.oidc_groups_claim }
    });
    let policy = Policy {
        home: Home::Machine,
        base_url: options.base_url.map_or_else(|| local_url(address).parse(), Ok)?,
        other_hosts: options.other_hosts.unwrap_or_default().0,
        root_key: root_key.hash(),
        spare_root_key: None,
        sign_on,
        webhook_networks: options.webhook_networks.unwrap_or_default(),
        counting_delay: jiff::SignedDuration::from_secs(1),
        anonymous,
        anonymous_life: options.anonymous_max_days,
        rate_limit: options.rate_limit,
        key_rate_limit: options.key_rate_limit,
        schemes: options.schemes.unwrap_or_default(),
        compatible_apis: options.compat.unwrap_or_default(),
        cors_origins: options.cors_origins.unwrap_or_default(),
        code_length: options.code_length,
        expired_retention: options.keep_expired_days,
        archive_retention: options.archive_days,
    };
    let mut other_ports = Vec::new();
    for (label, listener, path) in
        [("Metrics", &metrics_listener, "/metrics"), ("Engines", &engines_listener, "")]
    {
        let address = listener.as_ref().map(TcpListener::local_addr).transpose()?;
        other_ports.extend(address.map(|address| format!("  {label}      http://{address}{path}")));
    }
    let given_secret = settings::HASHING_SECRET.optional()?;

    let config = ServerConfig {
        listener,
        engines_listener,
        metrics_listener,
        countries,
        policy,
        hashing_secret: folder.use_hashing_secret(given_secret, options.change_hashing_secret)?,
        dns: Dns(options.dns_server),
        trusted_proxies,
    };
    let server = RunningServer::start(&folder, config).await?;
    let message = start_message(address, other_ports, &folder, server.service(), &root_key).await?;
    io::stdout().write_all(message.as_bytes())?;
    if let RootKey::New(key) = root_key {
        folder.set_root_key(key.hash())?;
    }
    Ok((server, folder))
}

async fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let bound = TcpListener::bind(address).await;
    bound
        .with_context(|| format!("cannot listen on {address} (choose another address with {flag})"))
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
    other_ports: Vec<String>,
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
    if policy.sign_on.is_some() {
        lines.push(format!(
            "  Redirect URI {}{SIGN_ON_RETURN_PATH}  (register it at the sign-on provider)",
            policy.base_url
        ));
    }
    lines.extend(other_ports);
    if let RootKey::New(key) = root_key {
        lines.push(format!("  Root key     {}  (shown only now; keep it)", key.reveal()));
        let ticket = service.access().issue_ticket(key).await?;
        lines.push("\nSign in to the dashboard (this works once, within a day):".to_owned());
        lines.push(format!("  {url}/app/sign-in?ticket={}", ticket.reveal()));
    }
    let (credential, advice) = match policy.anonymous {
        Anonymous::On | Anonymous::Local => ("", ""),
        Anonymous::Off => {
            (r#" -H "Authorization: Bearer $LINNET_KEY""#, ", with your key in LINNET_KEY")
        }
    };
    lines.push(format!("\nShorten a link{advice}:"));
    lines.push(format!(
        r#"  curl {url}/v1/links{credential} -d '{{"url": "https://example.com/"}}'"#
    ));
    Ok(lines.join("\n") + "\n")
}
