//! A pass tells the redirect that a visitor has just given a link's password, or pressed its button.
//!
//! It travels in the query, since CloudFront forwards no cookie to the redirect. It is signed with
//! the password's hash, so it needs no other secret, and a new password voids it.

use std::borrow::Cow;
use std::net::IpAddr;
use std::num::ParseIntError;
use std::str::FromStr;

use hmac::{Hmac, KeyInit, Mac};
use jiff::{SignedDuration, Timestamp};
use rand::{CryptoRng, RngExt};
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::{Link, PasswordHash};

pub const LIFE: SignedDuration = SignedDuration::from_secs(60);
pub(crate) const PARAMETER: &str = "linnet_pass=";
/// Carries the referrer's host past the page, after which the browser no longer names it.
pub(crate) const REFERRER: &str = "linnet_from=";

/// Names one showing of the page before a link. Every press of that page's button has the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{_0:032x}")]
pub struct Attempt(u128);

/// Returns `name=value`, to be added to the link's query.
pub fn issue(link: &Link, attempt: Attempt, now: Timestamp) -> String {
    let claim = format!("{}.{attempt}", (now + LIFE).as_second());
    format!("{PARAMETER}{claim}.{}", hex::encode(signature(link, &claim).finalize().into_bytes()))
}

/// `None` unless the query has a good pass for this link.
pub fn attempt_in(query: &str, link: &Link, now: Timestamp) -> Option<Attempt> {
    let pass = query.rsplit('&').find_map(|pair| pair.strip_prefix(PARAMETER))?;
    let (claim, signed) = pass.rsplit_once('.')?;
    signature(link, claim).verify_slice(&hex::decode(signed).ok()?).ok()?;
    let (end, attempt) = claim.split_once('.')?;
    attempt.parse().ok().filter(|_| end.parse().is_ok_and(|end: i64| now.as_second() < end))
}

/// The query without the pass and the referrer, so that those are not forwarded to the target.
pub fn removed_from(query: &str) -> String {
    let is_ours = |pair: &&str| pair.starts_with(PARAMETER) || pair.starts_with(REFERRER);
    query.split('&').filter(|pair| !is_ours(pair)).collect::<Vec<_>>().join("&")
}

/// Where the page before a link sends its visitor back to.
pub fn way_back(path: &str, query: &str, referrer_header: &str) -> String {
    let site = Url::parse(&referrer(query, referrer_header)).ok().and_then(|url| {
        let site = format!("{}://{}", url.scheme(), url.host_str()?);
        Some(
            REFERRER.to_owned()
                + &form_urlencoded::byte_serialize(site.as_bytes()).collect::<String>(),
        )
    });
    let pairs = [removed_from(query), site.unwrap_or_default()];
    match pairs.join("&").trim_matches('&') {
        "" => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// Where a visitor came from, before any page of Linnet's own.
pub fn referrer<'a>(query: &'a str, header: &'a str) -> Cow<'a, str> {
    if !query.split('&').any(|pair| pair.starts_with(PARAMETER)) {
        return header.into();
    }
    let pair = query.rsplit('&').find(|pair| pair.starts_with(REFERRER)).unwrap_or_default();
    form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().1
}

fn signature(link: &Link, claim: &str) -> Hmac<Sha256> {
    let key = link.access.password.as_ref().map_or("", PasswordHash::as_str);
    let mac =
        Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(format!("{} {claim}", link.id))
}

impl Attempt {
    pub fn random(rng: &mut impl CryptoRng) -> Self {
        Self(rng.random())
    }

    /// The attempt as one visitor's, so that whoever else gets hold of the pass needs a click of their own.
    pub fn by(self, address: Option<IpAddr>, user_agent: &str) -> Self {
        let address = address.map(|address| address.to_string()).unwrap_or_default();
        let digest = Sha256::digest(format!("{self} {address} {user_agent}"));
        Self(u128::from_be_bytes(std::array::from_fn(|index| digest[index])))
    }
}

impl FromStr for Attempt {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        u128::from_str_radix(text, 16).map(Self)
    }
}
