//! The marker in a QR code's address, by which a scan is told from a click.

use std::borrow::Cow;
use std::collections::HashSet;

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

/// Names a link's picture by its code. Where a file system would take that for one that is `taken`, as with `Ab3`
/// and `ab3`, the name also has the link's host and a number.
pub fn file_name(code: &str, host: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number| format!("{code} ({host} {number})"));
    let mut names = std::iter::once(code.to_owned()).chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
}
