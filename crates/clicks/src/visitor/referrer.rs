use linnet_domain::Host;
use url::Url;

use crate::{OTHER, UNKNOWN};

const DIRECT: &str = "direct";

/// Longer host names are rare, and this is part of what bounds a summary's size.
const MAX_BYTES: usize = 64;

/// The host that a `Referer` header names. The rest of it may be private, and is not kept.
pub fn name(header: &str) -> String {
    if header.is_empty() {
        return DIRECT.to_owned();
    }
    // Parsed again as a host, because an `android-app://` URL keeps its own as it was sent.
    let host = Url::parse(header).ok().and_then(|url| url.host_str()?.parse::<Host>().ok());
    match host.as_ref().map(Host::as_str).filter(|host| is_plain_name(host)) {
        Some(host) if host.len() <= MAX_BYTES => host.to_owned(),
        Some(_) => OTHER.to_owned(),
        None => UNKNOWN.to_owned(),
    }
}

/// The dot keeps a host from posing as `direct` or `other`. An address could be the visitor's own.
fn is_plain_name(host: &str) -> bool {
    host.contains('.')
        && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
        && host.parse::<std::net::Ipv4Addr>().is_err()
}
