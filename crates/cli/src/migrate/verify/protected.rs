//! A visit does not learn where a protected link leads, so the API is asked.

use linnet_domain::{Code, Host, Target};
use linnet_wire::{LinkReply, OnDomain};

use crate::client::{Client, Failure};

/// How the link's target differs from `expected`, if it does.
pub async fn differs(
    client: &Client,
    domain: Option<&Host>,
    code: &Code,
    expected: &Target,
) -> Result<Option<String>, Failure> {
    let name = OnDomain { domain: domain.map(Host::to_string), code: Some(code.to_string()) };
    match client.get(&["links", "-", "info"]).query(&name).json().await {
        Ok(LinkReply { url: Some(url), .. }) if url == expected.as_str() => Ok(None),
        Ok(LinkReply { url, .. }) => {
            Ok(Some(format!("leads to {}, but should lead to {expected}", url.unwrap_or_default())))
        }
        Err(failure) if failure.status().is_some_and(|status| status.is_client_error()) => {
            Ok(Some("is protected, so checking its target takes a key of its workspace".to_owned()))
        }
        Err(failure) => Err(failure),
    }
}
