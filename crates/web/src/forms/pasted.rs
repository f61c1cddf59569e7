//! What people type or paste into a field: a sentence for an address, an address for a host, a list, a number.

use linnet_domain::{Target, TargetError};

use crate::forms::form::Form;
use crate::request::Fields;

const COMMAS: [char; 3] = [',', '，', '、'];
const OFFER: &str = "there was other text around the address, which is now gone; check it and try \
                     again. A space that is part of an address is written %20";

/// The form with the address alone in its place, if one of these fields holds such a sentence.
pub fn offer_address(fields: &Fields, names: &[&str]) -> Option<Form> {
    names.iter().find_map(|name| {
        let filled = fields.all(name).filter(|text| !text.trim().is_empty());
        let row = filled.map(address_in).position(|found| found.is_some())?;
        Some(Form::faulted_in_row(fields.clone().replacing(name, address_in), name, row, OFFER))
    })
}

/// The host of an address from the address bar. Any other text is left for the use case to judge.
pub fn host(text: &str) -> String {
    let of_address = text.contains('/').then(|| text.parse::<Target>().ok()?.host()).flatten();
    of_address.map_or_else(|| text.to_owned(), |host| host.to_string())
}

pub fn tags(text: &str) -> impl Iterator<Item = String> {
    text.split(COMMAS).map(str::trim).filter(|tag| !tag.is_empty()).map(str::to_owned)
}

/// `1,500` and `1 500` are whole numbers, and `1,5` is none.
pub fn whole_number<T: TryFrom<u64>>(text: &str) -> Option<T> {
    linnet_link_files::count(text).ok()??.try_into().ok()
}

fn address_in(text: &str) -> Option<String> {
    match text.parse::<Target>() {
        Err(TargetError::InText(found)) => Some(found.to_string()),
        Ok(_) if ends_in_words(text) => Target::found_in(text).map(|found| found.to_string()),
        _ => None,
    }
}

/// The API takes any space for part of the address. So does this, in `/my menu.pdf` or `?q=a b&c=d`.
fn ends_in_words(text: &str) -> bool {
    let last_word = text.split_whitespace().skip(1).last();
    last_word.is_some_and(|word| !word.trim_end_matches('.').contains(['.', '/', '=']))
}
