use std::str::FromStr;

use url::{Host, Url};

text_type! {
    /// A sign-on provider's address. It is compared letter by letter with what the provider calls itself.
    Issuer
}

impl FromStr for Issuer {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Url::parse(text.trim())
            .is_ok_and(|url| is_https_or_loopback(&url) && url.query().is_none())
            .then(|| Self(text.trim().into()))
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
