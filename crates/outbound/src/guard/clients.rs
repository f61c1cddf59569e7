//! HTTP clients that can connect only to what the guard allows.

use std::error::Error;
use std::io;
use std::iter::successors;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use linnet_domain::Networks;
use reqwest::Client;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;

use super::{Guard, Purpose, Scheme, look_up};

#[derive(Clone, Debug)]
pub struct Clients {
    pub guard: Arc<Guard>,
    /// One for each scheme. They are made when first needed, since loading the certificates takes time.
    slots: Arc<[OnceLock<Client>; 2]>,
}

#[derive(Debug, thiserror::Error)]
#[error("its host name does not exist")]
pub struct NoSuchHost;

/// Hands a connection only addresses that the guard allows, so a name cannot change between the two.
struct Resolver {
    guard: Arc<Guard>,
    scheme: Scheme,
}

impl Clients {
    pub fn new(networks: Networks, purpose: Purpose) -> Self {
        Self { guard: Arc::new(Guard { networks, purpose }), slots: Arc::default() }
    }

    /// The `scheme` comes from [`Guard::check`].
    pub fn get(&self, scheme: Scheme) -> Result<&Client, reqwest::Error> {
        let slot = &self.slots[scheme as usize];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let builder = Client::builder()
            .user_agent(concat!("linnet/", env!("CARGO_PKG_VERSION")))
            .dns_resolver(Arc::new(Resolver { guard: self.guard.clone(), scheme }))
            // Either would lead to an address that has not been judged.
            .no_proxy()
            .redirect(Policy::none())
            // A function is frozen between runs, and its connections may not outlast that.
            .pool_idle_timeout(Duration::from_secs(2));
        let client = match scheme {
            Scheme::Https => builder.build()?,
            Scheme::Http => builder.tls_certs_only([]).build()?,
        };
        Ok(slot.get_or_init(|| client))
    }
}

/// The error itself comes first. An I/O error's `source` would skip the one that it wraps.
pub fn causes(error: &reqwest::Error) -> impl Iterator<Item = &(dyn Error + 'static)> {
    successors(Some(error as &(dyn Error + 'static)), |&error| {
        let wrapped = error.downcast_ref().and_then(io::Error::get_ref);
        wrapped.map(|inner| inner as &(dyn Error + 'static)).or_else(|| error.source())
    })
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.guard.clone();
        let scheme = self.scheme;
        Box::pin(async move {
            let addresses = match guard.purpose {
                Purpose::Webhooks => look_up(name.as_str()).await?,
                Purpose::Targets(dns) => dns.addresses(name.as_str()).await?,
            };
            if addresses.is_empty() {
                return Err(NoSuchHost.into());
            }
            Ok(Box::new(guard.allowed_of(addresses, scheme)?.into_iter()) as Addrs)
        })
    }
}
