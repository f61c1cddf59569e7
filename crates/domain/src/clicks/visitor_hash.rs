use std::fmt;
use std::net::IpAddr;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::Secret;

/// Hashes visitors under the deployment's secret. Without a key, all IPv4 addresses could be tried.
#[derive(Clone)]
pub struct VisitorHasher(Hmac<Sha256>);

/// Stands for an address wherever one would be stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AddressHash(pub u128);

/// An address and a user agent together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VisitorId(pub u64);

impl VisitorHasher {
    pub fn new(secret: &Secret) -> Self {
        Self(
            Hmac::new_from_slice(secret.reveal().as_bytes())
                .expect("HMAC takes a key of any length"),
        )
    }

    pub fn address(&self, address: IpAddr) -> AddressHash {
        AddressHash(self.hash(b"address", Some(address), ""))
    }

    /// What rate limits count by. One subscriber usually has a whole IPv6 /64.
    pub fn network(&self, address: Option<IpAddr>) -> AddressHash {
        let network = address.map(|address| match address.to_canonical() {
            IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 64 << 64).into()),
            version_4 => version_4,
        });
        AddressHash(self.hash(b"network", network, ""))
    }

    pub fn visitor(&self, address: Option<IpAddr>, user_agent: &str) -> VisitorId {
        VisitorId(self.hash(b"visitor", address, user_agent) as u64)
    }

    fn hash(&self, purpose: &[u8; 7], address: Option<IpAddr>, text: &str) -> u128 {
        // In IPv6 form, so that `::ffff:192.0.2.1` is `192.0.2.1`.
        let octets = address.map_or([0; 16], |address| match address {
            IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
            IpAddr::V6(address) => address.octets(),
        });
        let mac = self.0.clone().chain_update(purpose).chain_update(octets).chain_update(text);
        let digest = mac.finalize().into_bytes();
        u128::from_be_bytes(std::array::from_fn(|index| digest[index]))
    }
}

impl AddressHash {
    /// Enough of it to know the address again among a few others.
    pub fn fingerprint(self) -> u64 {
        self.0 as u64
    }
}

impl VisitorId {
    /// Reads what `to_string` wrote, unchecked. Random digits defeat the branches of a parser that checks them, which
    /// would take a fifth of a filtered report's time.
    pub fn from_stored(digits: &str) -> Self {
        Self(
            digits
                .bytes()
                .fold(0, |id, digit| id << 4 | u64::from((digit & 0xf) + 9 * (digit >> 6))),
        )
    }
}

impl fmt::Display for AddressHash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hex(&self.0.to_be_bytes(), &mut [0; 32], out)
    }
}

impl fmt::Display for VisitorId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_hex(&self.0.to_be_bytes(), &mut [0; 16], out)
    }
}

/// Every click has both, and `{:x}` would go through the padding and digit-by-digit code of `fmt`.
fn write_hex(bytes: &[u8], digits: &mut [u8], out: &mut fmt::Formatter<'_>) -> fmt::Result {
    hex::encode_to_slice(bytes, digits).map_err(|_| fmt::Error)?;
    out.write_str(str::from_utf8(digits).map_err(|_| fmt::Error)?)
}
