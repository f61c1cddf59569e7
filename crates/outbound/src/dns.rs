use std::net::SocketAddr;
use std::time::Duration;

use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::RData;
use hickory_resolver::{Resolver, TokioResolver};

const TIMEOUT: Duration = Duration::from_secs(3);

/// Where names are looked up: at one server, or else the system's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dns(pub Option<SocketAddr>);

impl Dns {
    /// Each call has a new resolver. One that remembered a missing record would hide a new one.
    fn resolver(self) -> Result<TokioResolver, NetError> {
        let mut builder = match self.0 {
            None => Resolver::builder_tokio()?,
            Some(address) => {
                let mut server = NameServerConfig::udp_and_tcp(address.ip());
                server
                    .connections
                    .iter_mut()
                    .for_each(|connection| connection.port = address.port());
                Resolver::builder_with_config(
                    ResolverConfig::from_name_servers(vec![server]),
                    TokioRuntimeProvider::default(),
                )
            }
        };
        (builder.options_mut().timeout, builder.options_mut().attempts) = (TIMEOUT, 1);
        builder.build()
    }

    /// Empty if the name surely has none. The system's own call cannot tell that from a DNS server that is down.
    pub(crate) async fn addresses(self, name: &str) -> Result<Vec<SocketAddr>, NetError> {
        match self.resolver()?.lookup_ip(name).await {
            Err(error) if error.is_no_records_found() => Ok(Vec::new()),
            found => Ok(found?.iter().map(|address| SocketAddr::new(address, 0)).collect()),
        }
    }

    pub async fn txt_records(self, name: &str) -> Result<Vec<String>, NetError> {
        // The final dot keeps the system's search domains out of it.
        let found = match self.resolver()?.txt_lookup(format!("{name}.")).await {
            Err(error) if error.is_no_records_found() => return Ok(Vec::new()),
            other => other?,
        };
        let texts = found.answers().iter().filter_map(|record| match &record.data {
            RData::TXT(parts) => {
                Some(String::from_utf8_lossy(&parts.txt_data.concat()).into_owned())
            }
            _ => None,
        });
        Ok(texts.collect())
    }
}
