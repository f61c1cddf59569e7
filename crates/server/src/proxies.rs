use std::net::{IpAddr, SocketAddr};
use std::str::FromStr;

use axum::http::header::HOST;
use axum::http::{HeaderMap, HeaderName};
use linnet_domain::{Country, Networks};
use linnet_runtime::{Viewer, header_text};

static CLOUDFRONT_COUNTRY: HeaderName = HeaderName::from_static("cloudfront-viewer-country");

/// The peers whose word about a visitor's address and country is believed.
#[derive(Clone, Debug, Default)]
pub struct TrustedProxies {
    networks: Networks,
    /// Where they name the country, if not where CloudFront does.
    pub country_header: Option<HeaderName>,
}

impl TrustedProxies {
    pub fn viewer(&self, peer: IpAddr, headers: &HeaderMap) -> Viewer {
        let host = header_text(headers, HOST).into_owned();
        if !self.networks.contains(peer) {
            return Viewer { host, address: Some(peer), country: String::new() };
        }
        let named =
            header_text(headers, self.country_header.as_ref().unwrap_or(&CLOUDFRONT_COUNTRY));
        // For an address that they cannot place, proxies send such codes as XX and T1.
        let is_known = named.parse::<Country>().is_ok_and(|country| country.exists());
        let country = if is_known { named.into_owned() } else { String::new() };
        Viewer { host, address: Some(self.nearest_stranger(peer, headers)), country }
    }

    /// The last address in `X-Forwarded-For` that is not a trusted proxy. Each proxy appends its peer, so
    /// anything before that address could be made up.
    fn nearest_stranger(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").into_iter().rev();
        let hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
        let mut nearest = peer;
        for hop in hops.map_while(parse_hop) {
            nearest = hop;
            if !self.networks.contains(hop) {
                break;
            }
        }
        nearest
    }
}

/// Some proxies write the port too, and some put an IPv6 address in brackets without one.
fn parse_hop(bytes: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(bytes).ok()?.trim();
    let bare = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let address = bare.parse().or_else(|_| text.parse().map(|socket: SocketAddr| socket.ip()));
    address.ok().map(|address| address.to_canonical())
}

impl FromStr for TrustedProxies {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        Ok(Self { networks: list.parse()?, country_header: None })
    }
}
