//! What the server prints once it is running.

use std::net::SocketAddr;
use std::path::Path;

use linnet_domain::Secret;
use linnet_service::{Anonymous, SIGN_ON_RETURN_PATH, Service, ServiceError};

pub fn local_url(address: SocketAddr) -> String {
    if address.ip().is_unspecified() {
        format!("http://localhost:{}", address.port())
    } else {
        format!("http://{address}")
    }
}

pub async fn compose(
    service: &Service,
    address: SocketAddr,
    metrics: Option<SocketAddr>,
    folder: &Path,
    new_root_key: Option<&Secret>,
) -> Result<String, ServiceError> {
    let url = local_url(address);
    let policy = service.policy();
    let mut lines = vec![
        format!("Linnet is running at {url}"),
        format!("  Short links  {}/CODE", policy.base_url),
        format!("  Dashboard    {url}/app/"),
        format!("  Data folder  {}", folder.display()),
    ];
    if policy.sign_on().is_some() {
        let uri = format!("{}{SIGN_ON_RETURN_PATH}", policy.base_url);
        lines.push(format!("  Redirect URI {uri}  (register it at the sign-on provider)"));
    }
    lines.extend(metrics.map(|address| format!("  Metrics      http://{address}/metrics")));
    if let Some(key) = new_root_key {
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
    let body = r#"{"url": "https://example.com/"}"#;
    lines.push(format!("  curl {url}/v1/links{credential} -d '{body}'\n"));
    Ok(lines.join("\n"))
}
