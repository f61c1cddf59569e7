use std::str::FromStr;

use url::{Host, Url};

const DISCOVERY_PATH: &str = "/.well-known/openid-configuration";

text_type! {
    /// A sign-on provider's address. It may be given as the address of the provider's description.
    Issuer
}

impl Issuer {
    /// Where the provider describes itself.
    pub fn discovery_url(&self) -> String {
        format!("{}{DISCOVERY_PATH}", self.as_str().trim_end_matches('/'))
    }

    /// Whether this is what a provider calls itself. With or without a final slash, both have one description.
    pub fn is_named(&self, name: &str) -> bool {
        let parsed = |text: &str| Url::parse(text.trim_end_matches('/')).ok();
        parsed(self.as_str()) == parsed(name)
    }
}

impl FromStr for Issuer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let text = text.trim_end_matches('/').strip_suffix(DISCOVERY_PATH).unwrap_or(text);
        Url::parse(text)
            .is_ok_and(|url| is_https_or_loopback(&url) && url.query().is_none())
            .then(|| Self(text.into()))
            .ok_or("must be an https address such as https://accounts.google.com; http works only on loopback")
    }
}

pub fn is_https_or_loopback(url: &Url) -> bool {
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback)
}
