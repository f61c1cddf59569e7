use std::str::FromStr;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

/// Short of the longest sort key, with room for a prefix.
const MAX_POSITION_BYTES: usize = 800;

/// A part of a list. It can be short, or empty, and still have a next.
#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next: Option<Cursor>,
}

/// A place in a list. Callers see it only encoded, so that its form can change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
#[display("{}", BASE64_URL_SAFE_NO_PAD.encode(format!("1:{_0}")))]
pub struct Cursor(pub String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

#[derive(Debug, thiserror::Error)]
#[error("cursor must be a next_cursor from an earlier reply, unchanged")]
pub struct InvalidCursor;

impl<T> Page<T> {
    pub fn try_map<U, E>(self, convert: impl FnMut(T) -> Result<U, E>) -> Result<Page<U>, E> {
        Ok(Page {
            items: self.items.into_iter().map(convert).collect::<Result<_, _>>()?,
            next: self.next,
        })
    }
}

impl FromStr for Cursor {
    type Err = InvalidCursor;

    fn from_str(text: &str) -> Result<Self, InvalidCursor> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| InvalidCursor)?;
        let position = str::from_utf8(&bytes).ok().and_then(|text| text.strip_prefix("1:"));
        let position =
            position.filter(|position| (1..=MAX_POSITION_BYTES).contains(&position.len()));
        position.map(|position| Self(position.to_owned())).ok_or(InvalidCursor)
    }
}
