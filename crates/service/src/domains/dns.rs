use std::net::SocketAddr;
use std::time::Duration;

use hickory_resolver::Resolver;
use hickory_resolver::config::{NameServerConfig, ResolverConfig};
use hickory_resolver::net::NetError;
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use hickory_resolver::proto::rr::RData;

const TIMEOUT: Duration = Duration::from_secs(3);

/// Where domains are verified: at one server, or else the system's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dns(pub Option<SocketAddr>);

impl Dns {
    /// Each call has a new resolver. One that remembered a missing record would hide a new one.
    pub(crate) async fn txt_records(self, name: &str) -> Result<Vec<String>, NetError> {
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
        // The final dot keeps the system's search domains out of it.
        let found = match builder.build()?.txt_lookup(format!("{name}.")).await {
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
