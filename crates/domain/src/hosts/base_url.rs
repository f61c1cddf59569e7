use std::str::FromStr;

use percent_encoding::{CONTROLS, utf8_percent_encode};
use url::Url;

use crate::{Domain, Host, LinkKey};

/// The address of the default domain, such as `https://short.example`.
#[derive(Clone, Debug, derive_more::Display)]
#[display("{origin}")]
pub struct BaseUrl {
    origin: String,
    host: Host,
    port: Option<u16>,
}

#[derive(Debug, thiserror::Error)]
#[error("must be http:// or https:// and a host, with no path, such as https://short.example")]
pub struct BaseUrlError;

impl BaseUrl {
    pub fn short_url(&self, link: &LinkKey) -> String {
        let code = utf8_percent_encode(link.code.as_str(), CONTROLS);
        match &link.domain {
            Domain::Default => format!("{}/{code}", self.origin),
            Domain::Branded(host) => format!("https://{host}/{code}"),
        }
    }

    /// The host, with the port if there is one.
    pub fn authority(&self) -> &str {
        self.origin.split_once("://").map_or("", |(_, authority)| authority)
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn is_https(&self) -> bool {
        self.origin.starts_with("https:")
    }

    /// The branded domains that could serve a host, in the order in which to look for them.
    pub fn branded_candidates(&self, host: &Host) -> impl Iterator<Item = Host> + use<> {
        // `www.example.com` can be the base URL while `example.com` is branded.
        let spellings = if *host == self.host { 1 } else { 2 };
        host.and_without_www().take(spellings).filter(Host::is_domain_name)
    }

    /// Whether a host is neither this one nor an IP address.
    pub fn may_be_branded(&self, host: &Host) -> bool {
        *host != self.host && host.is_domain_name()
    }

    /// Whether it is the default domain's host. A machine has several names for itself.
    pub fn has_host(&self, host: &Host) -> bool {
        host.and_without_www().any(|each| each == self.host)
            || (host.is_local() && self.host.is_local())
    }

    /// The domain that an API caller means by `host`.
    pub fn domain_named(&self, host: Host) -> Domain {
        if host == self.host { Domain::Default } else { Domain::Branded(host) }
    }

    /// Whether `url` leads back here. A base URL with a port leaves the host's other ports to others.
    pub(crate) fn serves(&self, url: &Url) -> bool {
        Host::of(url).is_some_and(|host| self.has_host(&host))
            && self.port.is_none_or(|port| url.port_or_known_default() == Some(port))
    }
}

impl FromStr for BaseUrl {
    type Err = BaseUrlError;

    fn from_str(text: &str) -> Result<Self, BaseUrlError> {
        let url = Url::parse(text).map_err(|_| BaseUrlError)?;
        let origin = url.origin().ascii_serialization();
        if !matches!(url.scheme(), "http" | "https") || url.as_str() != format!("{origin}/") {
            return Err(BaseUrlError);
        }
        Ok(Self { origin, host: Host::of(&url).ok_or(BaseUrlError)?, port: url.port() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_server_owns_only_its_own_port() {
        let base: BaseUrl = "http://127.0.0.1:8080/".parse().unwrap();
        let serves = |url: &str| base.serves(&url.parse().unwrap());
        assert!(serves("http://localhost:8080/a"));
        assert!(!serves("http://127.0.0.1:3000/a"));
    }

    #[test]
    fn anything_beyond_an_origin_is_refused() {
        for text in
            ["short.example", "https://short.example/s", "https://a@short.example", "ftp://a.b"]
        {
            assert!(text.parse::<BaseUrl>().is_err(), "{text}");
        }
    }
}
