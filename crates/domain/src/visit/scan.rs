//! The marker in a QR code's address, by which a scan is told from a click.

use std::borrow::Cow;

pub const MARKER: &str = "qr=1";

pub fn marked(short_url: &str) -> String {
    format!("{short_url}?{MARKER}")
}

pub fn is_in(query: &str) -> bool {
    query.split('&').any(|pair| pair == MARKER)
}

pub fn removed_from(query: &str) -> Cow<'_, str> {
    if !is_in(query) {
        return query.into();
    }
    query.split('&').filter(|pair| *pair != MARKER).collect::<Vec<_>>().join("&").into()
}
