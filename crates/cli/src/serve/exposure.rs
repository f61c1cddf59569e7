//! The defaults that depend on who can reach the server.

use anyhow::{Result, bail};
use linnet_server::TrustedProxies;
use linnet_service::Anonymous;

use super::Options;
use crate::wrong_call::WrongCall;

impl Options {
    pub fn anonymous_creation(&self) -> Anonymous {
        match self.anonymous {
            Some(switch) => switch.0.into(),
            None if self.listen.ip().is_loopback() && !self.has_public_url() => Anonymous::Local,
            None => Anonymous::Off,
        }
    }

    /// Behind a proxy that is not trusted, all visitors would have its address.
    pub fn proxies(&self) -> Result<TrustedProxies> {
        let mut proxies = match (&self.trusted_proxies, &self.base_url) {
            (Some(named), _) => named.clone(),
            (None, Some(url)) if url.is_https() => bail!(WrongCall(format!(
                "{url} is https, so a proxy is in front of Linnet. Add --trusted-proxies with its address, \
                such as --trusted-proxies 127.0.0.1, so that visitors can be told apart. To believe no \
                proxy, add --trusted-proxies none"
            ))),
            (None, _) if self.listen.ip().is_loopback() && self.has_public_url() => {
                TrustedProxies::on_loopback()
            }
            (None, _) => TrustedProxies::default(),
        };
        proxies.country_header = self.country_header.clone().or(proxies.country_header);
        Ok(proxies)
    }

    fn has_public_url(&self) -> bool {
        self.base_url.as_ref().is_some_and(|url| !url.host().is_loopback())
    }
}
