//! The defaults that depend on who can reach the server.

use linnet_service::Anonymous;

use crate::{Options, ServerError, TrustedProxies};

impl Options {
    pub fn anonymous_creation(&self) -> Anonymous {
        match self.settings.anonymous {
            Some(is_on) => is_on.into(),
            None if self.listen.ip().is_loopback() && !self.has_public_url() => Anonymous::Local,
            None => Anonymous::Off,
        }
    }

    /// Behind a proxy that is not trusted, all visitors would have its address.
    pub fn proxies(&self) -> Result<TrustedProxies, ServerError> {
        let mut proxies = match (&self.trusted_proxies, &self.settings.base_url) {
            (Some(named), _) => named.clone(),
            (None, Some(url)) if url.is_https() => {
                return Err(ServerError::UnnamedProxy(url.clone()));
            }
            (None, _) if self.listen.ip().is_loopback() && self.has_public_url() => {
                TrustedProxies::on_loopback()
            }
            (None, _) => TrustedProxies::default(),
        };
        proxies.country_header = self.country_header.clone().or(proxies.country_header);
        Ok(proxies)
    }

    fn has_public_url(&self) -> bool {
        self.settings.base_url.as_ref().is_some_and(|url| !url.host().is_loopback())
    }
}
