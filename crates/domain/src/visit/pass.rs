//! A pass tells the redirect that a visitor has just given a link's password, or pressed its button.
//!
//! It travels in the query, since CloudFront forwards no cookie to the redirect. It is signed with
//! the password's hash, so it needs no other secret, and a new password voids it.

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;

use crate::{Link, PasswordHash};

const PARAMETER: &str = "linnet_pass=";
const LIFE_SECONDS: i64 = 60;

/// Returns `name=value`, to be added to the link's query.
pub fn issue(link: &Link, now: Timestamp) -> String {
    let end = now.as_second() + LIFE_SECONDS;
    format!("{PARAMETER}{end}.{}", hex::encode(signature(link, end).finalize().into_bytes()))
}

pub fn is_in(query: &str, link: &Link, now: Timestamp) -> bool {
    let check = |pass: &str| {
        let (end, signed) = pass.split_once('.')?;
        let end = end.parse().ok().filter(|end| now.as_second() < *end)?;
        signature(link, end).verify_slice(&hex::decode(signed).ok()?).ok()
    };
    query.rsplit('&').find_map(|pair| pair.strip_prefix(PARAMETER)).and_then(check).is_some()
}

/// The query without the pass, so that the pass is not forwarded to the target.
pub fn removed_from(query: &str) -> String {
    Vec::from_iter(query.split('&').filter(|pair| !pair.starts_with(PARAMETER))).join("&")
}

fn signature(link: &Link, end: i64) -> Hmac<Sha256> {
    let key = link.password.as_ref().map_or("", PasswordHash::as_str);
    let mac =
        Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
    mac.chain_update(format!("{} {end}", link.id))
}
