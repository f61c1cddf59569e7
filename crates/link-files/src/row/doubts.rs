//! Notes for cells that could mean two things, where the meaning that is chosen breaks no link.

use linnet_domain::Code;

use crate::values;
use crate::{Field, OldLink, Record};

pub fn about(link: &OldLink, record: &Record) -> Vec<String> {
    let taken_as_empty = |column, field| code_taken_as_empty(column, record.text(field)?);
    let mut doubts: Vec<_> = taken_as_empty("custom link", Field::CustomUrl).into_iter().collect();
    if !link.is_root && link.names.iter().all(|name| name.code.is_none()) {
        doubts.extend(taken_as_empty("short link", Field::ShortUrl));
        doubts.extend(alias_taken_as_url(link));
    }
    doubts
}

/// A word such as `none` or `never`.
fn code_taken_as_empty(column: &str, text: &str) -> Option<String> {
    (values::is_nothing(text) && text.chars().all(char::is_alphabetic)).then(|| {
        format!("its {column} {text:?} was taken as empty; if that is its code, write /{text}")
    })
}

fn alias_taken_as_url(link: &OldLink) -> Option<String> {
    let (_, ending) = link.target.as_str().rsplit_once([',', ';'])?;
    (ending.parse::<Code>().is_ok())
        .then(|| format!("its final {ending:?} was taken as part of the URL, not as an alias"))
}
