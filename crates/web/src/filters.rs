//! How templates write values. What these return is escaped like any other text.

use std::fmt::Display;

use askama::{Result, Values, filter_fn};
use linnet_domain::Link;

const MAX_ADDRESS_CHARS: usize = 120;
const HUES: u8 = 6;

/// With commas between the thousands.
#[filter_fn]
pub fn number(value: impl Display, _: &dyn Values) -> Result<String> {
    Ok(in_thousands(value))
}

pub fn in_thousands(value: impl Display) -> String {
    let mut digits = value.to_string();
    for place in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(place, ',');
    }
    digits
}

/// Short enough for one line of a list.
#[filter_fn]
pub fn address(url: impl Display, _: &dyn Values) -> Result<String> {
    let url = url.to_string();
    let bare = url.strip_prefix("https://").unwrap_or(&url);
    let bare = bare.strip_suffix('/').filter(|host| !host.contains('/')).unwrap_or(bare);
    Ok(match bare.char_indices().nth(MAX_ADDRESS_CHARS) {
        Some((end, _)) => format!("{}…", &bare[..end]),
        None => bare.to_owned(),
    })
}

/// The initial of a link's site, and which of the style sheet's hues it has.
pub fn monogram(link: &Link) -> (char, u8) {
    let host = link.routing.target.host().map(|host| host.to_string()).unwrap_or_default();
    let site = host.trim_start_matches("www.");
    let initial = site.chars().find(char::is_ascii_alphanumeric).unwrap_or('-');
    (initial.to_ascii_uppercase(), site.bytes().fold(0, u8::wrapping_add) % HUES)
}
