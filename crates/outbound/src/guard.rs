//! Where a request may go. Otherwise a user could make the server call what only the server can reach.

mod clients;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;
use std::time::Duration;

use ipnet::IpNet;
use linnet_domain::Networks;
use tokio::net::lookup_host;
use tokio::time::timeout;
use url::{Host, Url};

use crate::Dns;
pub use clients::{Clients, NoSuchHost, causes};

const MAX_URL_BYTES: usize = 2_000;
const LOOK_UP_TIMEOUT: Duration = Duration::from_secs(3);

/// What IANA has set aside for special purposes. Of IPv6, that is also all outside `2000::/3`.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let ranges = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 \
        192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 \
        203.0.113.0/24 224.0.0.0/3 \
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    ranges.split(' ').map(|range| range.parse().expect("a network")).collect()
});

/// The rule: a public address, or one in the operator's networks. Outside those, a webhook needs https.
#[derive(Debug)]
pub struct Guard {
    networks: Networks,
    purpose: Purpose,
}

#[derive(Clone, Copy, Debug)]
pub enum Purpose {
    Webhooks,
    Targets(Dns),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    Http,
    Https,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReceiverError {
    #[error("must be like https://example.com/hooks, and at most {MAX_URL_BYTES} bytes long")]
    Malformed,
    #[error("may not have a user name or password in it")]
    Credentials,
    #[error("must begin with https://, unless the operator has listed its network for webhooks")]
    NotHttps,
    #[error(
        "is not on the public internet; to allow it, start Linnet with its network in --webhook-networks"
    )]
    NotPublic,
}

impl Guard {
    /// An https name that does not resolve is taken, since it may not exist yet.
    pub async fn admit(&self, text: &str) -> Result<Url, ReceiverError> {
        let url = Url::parse(text.trim()).ok().filter(|_| !linnet_domain::Target::is_several(text));
        let url = url.ok_or(ReceiverError::Malformed)?;
        let scheme = self.check(&url)?;
        let Some(name) = url.domain() else { return Ok(url) };
        match timeout(LOOK_UP_TIMEOUT, look_up(name)).await {
            Ok(Ok(addresses)) => self.allowed_of(addresses, scheme).map(|_| url),
            _ if scheme == Scheme::Http => Err(ReceiverError::NotHttps),
            _ => Ok(url),
        }
    }

    /// All that can be judged without DNS.
    pub fn check(&self, url: &Url) -> Result<Scheme, ReceiverError> {
        let scheme = match url.scheme() {
            _ if self.is_for_webhooks() && url.as_str().len() > MAX_URL_BYTES => {
                return Err(ReceiverError::Malformed);
            }
            "https" => Scheme::Https,
            "http" => Scheme::Http,
            _ => return Err(ReceiverError::Malformed),
        };
        if !url.username().is_empty() || url.password().is_some() {
            return Err(ReceiverError::Credentials);
        }
        match url.host().ok_or(ReceiverError::Malformed)? {
            Host::Ipv4(address) => self.judge(address.into(), scheme)?,
            Host::Ipv6(address) => self.judge(address.into(), scheme)?,
            Host::Domain(_) => {}
        }
        Ok(scheme)
    }

    fn is_for_webhooks(&self) -> bool {
        matches!(self.purpose, Purpose::Webhooks)
    }

    fn judge(&self, address: IpAddr, scheme: Scheme) -> Result<(), ReceiverError> {
        let address = address.to_canonical();
        if self.networks.contains(address) {
            Ok(())
        } else if NOT_PUBLIC.iter().any(|range| range.contains(&address)) {
            Err(ReceiverError::NotPublic)
        } else {
            (scheme == Scheme::Https || !self.is_for_webhooks())
                .then_some(())
                .ok_or(ReceiverError::NotHttps)
        }
    }

    /// Those of a name's addresses that are allowed, unless none is.
    fn allowed_of(
        &self,
        mut addresses: Vec<SocketAddr>,
        scheme: Scheme,
    ) -> Result<Vec<SocketAddr>, ReceiverError> {
        let refusal = addresses.iter().find_map(|each| self.judge(each.ip(), scheme).err());
        addresses.retain(|each| self.judge(each.ip(), scheme).is_ok());
        refusal.filter(|_| addresses.is_empty()).map_or(Ok(addresses), Err)
    }
}

async fn look_up(name: &str) -> io::Result<Vec<SocketAddr>> {
    Ok(lookup_host((name, 0)).await?.collect())
}

#[cfg(test)]
mod tests {
    use ReceiverError::{Credentials, Malformed, NotHttps, NotPublic};

    use super::*;

    /// It only judges: nothing is looked up or called.
    fn verdict(networks: &str, url: &str) -> Option<ReceiverError> {
        guard(networks, Purpose::Webhooks).check(&url.parse().unwrap()).err()
    }

    fn guard(networks: &str, purpose: Purpose) -> Guard {
        Guard { networks: networks.parse().unwrap(), purpose }
    }

    #[test]
    fn a_target_may_be_plain_http_but_not_private() {
        let verdict =
            |url: &str| guard("", Purpose::Targets(Dns(None))).check(&url.parse().unwrap()).err();
        assert_eq!(
            [verdict("http://11.0.0.0/"), verdict("http://10.0.0.1/")],
            [None, Some(NotPublic)]
        );
    }

    #[test]
    fn no_spelling_of_a_private_address_passes() {
        let hosts = "127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0 0.1.2.3 10.255.255.255 100.64.0.1 \
            169.254.169.254 172.31.0.1 192.168.1.1 192.0.0.8 198.19.0.1 224.0.0.1 255.255.255.255 \
            [::] [::1] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] \
            [2001::1] [fd00:ec2::254] [fe80::1] [fec0::1] [ff02::1] １２７.０.０.１";
        for host in hosts.split(' ') {
            assert_eq!(verdict("", &format!("https://{host}/")), Some(NotPublic), "{host}");
        }
    }

    #[test]
    fn a_public_address_needs_https() {
        for host in [
            "9.255.255.255",
            "11.0.0.0",
            "100.128.0.0",
            "172.32.0.0",
            "[2600::1]",
            "[::ffff:11.0.0.1]",
        ] {
            assert_eq!(verdict("", &format!("https://{host}:8443/")), None, "{host}");
            assert_eq!(verdict("10.0.0.0/8", &format!("http://{host}/")), Some(NotHttps), "{host}");
        }
    }

    #[test]
    fn a_listed_network_opens_itself_and_no_other() {
        assert_eq!(verdict("10.1.0.0/16", "http://10.1.2.3/"), None);
        assert_eq!(verdict("10.1.0.0/16", "https://[::ffff:10.1.2.3]/"), None);
        assert_eq!(verdict("10.1.0.0/16", "https://10.2.0.1/"), Some(NotPublic));
    }

    #[test]
    fn other_schemes_credentials_and_long_addresses_are_refused() {
        assert_eq!(verdict("", "ftp://example.com/"), Some(Malformed));
        assert_eq!(
            verdict("", &format!("https://example.com/{}", "a".repeat(2_000))),
            Some(Malformed)
        );
        assert_eq!(verdict("", "https://name:word@example.com/"), Some(Credentials));
    }

    #[test]
    fn of_a_name_with_both_kinds_of_address_only_the_public_ones_are_used() {
        let [private, public] = ["10.0.0.1:0", "11.0.0.1:0"].map(|text| text.parse().unwrap());
        let allowed = |addresses| guard("", Purpose::Webhooks).allowed_of(addresses, Scheme::Https);
        assert_eq!(allowed(vec![private, public]), Ok(vec![public]));
        assert_eq!(allowed(vec![private]), Err(NotPublic));
    }
}
