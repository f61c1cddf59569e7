//! Cells that could mean two things, where the one taken breaks no link. Each gets a note.

use linnet_domain::Code;

use super::values;
use crate::layout::columns::Cells;
use crate::layout::field::Field;
use crate::{OldLink, OldPassword};

pub fn about(link: &OldLink, cells: &Cells) -> Vec<String> {
    let cell = |field| cells.get(&field).map(|text| text.trim());
    let mut doubts = Vec::from_iter(cell(Field::Status).and_then(|text| status(text, link)));
    doubts.extend(cell(Field::CustomUrl).and_then(|text| code_taken_as_empty("custom link", text)));
    if link.password == Some(OldPassword::Withheld) {
        let advice = "it had a password that the file does not hold, so it is disabled; give it one with `linnet edit --password`, then --enable";
        doubts.push(advice.to_owned());
    }
    if link.names.iter().all(|name| name.code.is_none()) {
        doubts
            .extend(cell(Field::ShortUrl).and_then(|text| code_taken_as_empty("short link", text)));
        doubts.extend(alias_taken_as_url(link));
    }
    doubts
}

/// Stopping a printed link is the greater harm.
fn status(text: &str, link: &OldLink) -> Option<String> {
    let lacks_its_date = text.eq_ignore_ascii_case("expired") && link.expires_at.is_none();
    (values::is_stopped(text).is_none() || lacks_its_date)
        .then(|| format!("it was taken as live, though its status is {text:?}"))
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
