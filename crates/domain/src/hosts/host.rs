use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use url::Url;

/// The longest name that DNS allows.
const MAX_BYTES: usize = 253;

text_type! {
    /// A host in its one canonical spelling: lower case, punycode, no port and no final dot.
    /// An address is in its usual form, however it was written.
    Host
}

/// The domain of a link. Each domain has its own codes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Domain {
    /// Not tied to a host name, so changing the base URL keeps every link.
    Default,
    Branded(Host),
}

#[derive(Debug, thiserror::Error)]
#[error("must be a host name such as go.example.com, with no scheme, port or path")]
pub struct HostError;

impl Host {
    pub fn of(url: &Url) -> Option<Self> {
        Self::canonical(url.host()?)
    }

    /// Reads a `Host` header, which may have a port.
    pub fn from_header(text: &str) -> Option<Self> {
        let without_port = text
            .rsplit_once(':')
            .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
        without_port.map_or(text, |(host, _)| host).parse().ok()
    }

    /// Whether this is one of the usual names for the machine itself.
    pub fn is_local(&self) -> bool {
        matches!(self.as_str(), "localhost" | "127.0.0.1" | "[::1]")
    }

    /// Whether only the machine itself can reach it by this name.
    pub fn is_loopback(&self) -> bool {
        self.is_local()
            || self.0.ends_with(".localhost")
            || self.0.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
    }

    /// Whether this could be a name in the public DNS: dotted, and not an address.
    pub fn is_domain_name(&self) -> bool {
        self.0.contains('.')
            && self.0.parse::<IpAddr>().is_err()
            && self.0.split('.').all(is_plain_label)
    }

    /// The host itself and, since people put `www.` before any name, the host without that.
    pub fn and_without_www(&self) -> impl Iterator<Item = Self> + use<> {
        let bare = self.0.strip_prefix("www.").filter(|bare| bare.contains('.'));
        std::iter::once(self.clone()).chain(bare.map(|bare| Self(bare.into())))
    }

    /// The host itself, and each parent short of the top-level domain.
    pub fn with_parents(&self) -> impl Iterator<Item = Self> {
        let is_address = self.0.parse::<IpAddr>().is_ok();
        let parents = self.0.match_indices('.').map(|(dot, _)| &self.0[dot + 1..]);
        let parents = parents.filter(move |parent| !is_address && parent.contains('.'));
        std::iter::once(self.as_str()).chain(parents).map(|host| Self(host.into()))
    }

    /// Reads a host as lists of them are written: `*.example.com` and `.example.com` mean `example.com`.
    pub fn parse_listed(text: &str) -> Result<Self, HostError> {
        let text = text.trim();
        let name = text.strip_prefix("*.").or(text.strip_prefix('.')).unwrap_or(text);
        let host: Self = name
            .parse::<Ipv6Addr>()
            .map_or_else(|_| name.parse(), |address| format!("[{address}]").parse())?;
        // A top-level domain or a pattern would be stored, and never match.
        let can_match = host.0.starts_with('[')
            || host.is_local()
            || (host.0.contains('.') && !host.0.contains('*'));
        can_match.then_some(host).ok_or(HostError)
    }

    fn canonical(host: url::Host<impl AsRef<str>>) -> Option<Self> {
        let text = match host {
            url::Host::Ipv6(address) if let Some(mapped) = address.to_ipv4_mapped() => {
                mapped.to_string()
            }
            other => other.to_string().trim_end_matches('.').to_owned(),
        };
        (1..=MAX_BYTES).contains(&text.len()).then_some(Self(text.into()))
    }
}

impl FromStr for Host {
    type Err = HostError;

    fn from_str(text: &str) -> Result<Self, HostError> {
        let short = Some(text).filter(|text| text.len() <= 4 * MAX_BYTES);
        short.and_then(|text| Self::canonical(url::Host::parse(text).ok()?)).ok_or(HostError)
    }
}

impl Domain {
    pub fn host(&self) -> Option<&Host> {
        match self {
            Self::Default => None,
            Self::Branded(host) => Some(host),
        }
    }
}

/// The reverse of [`Domain::host`].
impl From<Option<Host>> for Domain {
    fn from(host: Option<Host>) -> Self {
        host.map_or(Self::Default, Self::Branded)
    }
}

fn is_plain_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}
