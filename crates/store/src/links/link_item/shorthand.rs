//! A link's item in fewer bytes, for a backend that does not look into items.
//!
//! It is a marker, and then each attribute's name and value in MessagePack. A usual name is replaced by its
//! number, and the attributes that only repeat others are left out.

use rmp::decode::{read_int, read_map_len, read_str_from_slice};
use rmp::{Marker, encode};
use rmpv::decode::read_value_ref;

use super::{NOBODY, SORT_KEY, listing_keys};
use crate::backend::{Item, Key, LISTING_PARTITION, LISTING_POSITION};

/// No MessagePack value begins with it.
const SHORTHAND: Marker = Marker::Reserved;
/// Their places are stored, so a new name goes at the end.
const NAMES: [&str; 22] = [
    "rev",
    "id",
    "url",
    "created_at",
    "stored_at",
    "alias",
    "editable",
    "permanent",
    "forward_query",
    "archived",
    "disabled",
    "tags",
    "title",
    "external_id",
    "workspace",
    "created_by",
    "token_hash",
    "imported_clicks",
    "import_run",
    "old_hosts",
    "expires_at",
    "ttl",
];

/// Each name, with its value still in MessagePack.
type Attributes<'a> = Vec<(&'a str, &'a [u8])>;

/// `None` for an item that is no link, or that would not come back whole.
pub fn abbreviate(item: &Item) -> Option<Vec<u8>> {
    if item.key.sort != SORT_KEY {
        return None;
    }
    let mut rest = item.packed.as_slice();
    let count = read_map_len(&mut rest).ok()?;
    let mut attributes = split(rest).filter(|all| all.len() == count as usize)?;
    with_repeats(&item.key, &attributes.clone(), |repeats| {
        repeats.into_iter().try_for_each(|(name, text)| {
            let place = attributes.iter().position(|&(own, _)| own == name)?;
            (as_text(attributes.remove(place).1)? == text).then_some(())
        })
    })?;
    let mut short = Vec::with_capacity(item.packed.len());
    short.push(SHORTHAND.to_u8());
    for (name, value) in attributes {
        match NAMES.iter().position(|&usual| usual == name) {
            Some(number) => short.push(number as u8),
            None => encode::write_str(&mut short, name).ok()?,
        }
        short.extend_from_slice(value);
    }
    Some(short)
}

/// Any other bytes, and those of a damaged shorthand, come back as they are.
pub fn expand(key: &Key, stored: &[u8]) -> Vec<u8> {
    let expanded = || {
        let attributes = split(stored.strip_prefix(&[SHORTHAND.to_u8()])?)?;
        with_repeats(key, &attributes, |repeats| {
            let mut packed = Vec::with_capacity(stored.len() + key.partition.len() + 256);
            encode::write_map_len(&mut packed, (attributes.len() + repeats.len()) as u32).ok()?;
            for (name, value) in &attributes {
                encode::write_str(&mut packed, name).ok()?;
                packed.extend_from_slice(value);
            }
            let mut texts = repeats.into_iter().flat_map(|(name, text)| [name, text]);
            texts.try_for_each(|text| encode::write_str(&mut packed, text)).ok()?;
            Some(packed)
        })
    };
    expanded().unwrap_or_else(|| stored.to_vec())
}

fn split(mut rest: &[u8]) -> Option<Attributes<'_>> {
    let mut attributes = Vec::with_capacity(NAMES.len());
    while let Some((&number, after)) = rest.split_first() {
        let (name, value) = match NAMES.get(usize::from(number)) {
            Some(&usual) => (usual, after),
            None => read_str_from_slice(rest).ok()?,
        };
        rest = value;
        read_value_ref(&mut rest).ok()?;
        attributes.push((name, &value[..value.len() - rest.len()]));
    }
    Some(attributes)
}

/// Works out the attributes that follow from the key and the others.
fn with_repeats<T>(
    key: &Key,
    attributes: &Attributes<'_>,
    take: impl FnOnce([(&str, &str); 4]) -> Option<T>,
) -> Option<T> {
    let value = |name| attributes.iter().find(|&&(own, _)| own == name).map(|&(_, value)| value);
    let (domain, code) = key.partition.strip_prefix("link#")?.split_once('#')?;
    let workspace = value("workspace").map_or(Some(NOBODY), as_text)?;
    let created_at = read_int(&mut value("created_at")?).ok()?;
    let [partition, position] = listing_keys(workspace, created_at, as_text(value("id")?)?);
    take([
        ("domain", domain),
        ("code", code),
        (LISTING_PARTITION, &partition),
        (LISTING_POSITION, &position),
    ])
}

fn as_text(value: &[u8]) -> Option<&str> {
    read_str_from_slice(value).ok().map(|(text, _)| text)
}
