//! Counts, flags and the like, as people and spreadsheets write them.

pub mod dates;
pub mod status;

use std::sync::LazyLock;

use linnet_domain::Metadata;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

/// Stands for the workspace of an anonymous link. No workspace has this name.
pub const ANONYMOUS: &str = "(anonymous)";

/// Clicks are whole, so a mark before three digits can only group them.
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?:([1-9][0-9]{0,2}(?:[,.'’\s][0-9]{2,3})*?[,.'’\s][0-9]{3})|([0-9]+))(?:[.,]00?)?$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Whether a cell says that it has nothing.
pub fn is_nothing(text: &str) -> bool {
    matches!(
        text.to_lowercase().as_str(),
        "-" | "–" | "—" | "n/a" | "na" | "nan" | "none" | "null" | "never"
    )
}

/// Whether a cell that could hold a flag, a time, a limit or a list says that there is none.
pub fn is_unset(text: &str) -> bool {
    is_nothing(text)
        || flag(text) == Ok(false)
        || matches!(text, "[]" | "{}")
        || text.starts_with("0000-00-00")
}

/// A word or a number without what people vary: case, full-width characters and a final full stop.
pub fn keyword(text: &str) -> String {
    text.trim_end_matches('.').nfkc().flat_map(char::to_lowercase).collect()
}

/// Text as it looks, whichever keyboard wrote its accents and spaces.
pub fn tidy(text: &str) -> String {
    text.replace('\u{a0}', " ").nfc().collect()
}

pub fn count(text: &str) -> Result<Option<u64>, &'static str> {
    if is_nothing(text) {
        return Ok(None);
    }
    let text = &keyword(text);
    if let Some(number) = with_exponent(text) {
        return Ok(Some(number));
    }
    let whole = COUNT.captures(text).and_then(|parts| parts.get(1).or(parts.get(2)));
    let digits = whole.map(|whole| whole.as_str().replace(|each: char| !each.is_ascii_digit(), ""));
    digits.and_then(|digits| digits.parse().ok()).map(Some).ok_or("is not a whole number")
}

/// A spreadsheet writes a count in a narrow column as `1.2E+03`.
fn with_exponent(text: &str) -> Option<u64> {
    let number: f64 = text.contains('e').then(|| text.replace(',', ".").parse().ok())??;
    (number.fract() == 0.0 && (0.0..1e15).contains(&number)).then_some(number as u64)
}

pub fn flag(text: &str) -> Result<bool, &'static str> {
    match keyword(text).as_str() {
        "true" | "t" | "yes" | "y" | "on" | "1" | "1.0" => Ok(true),
        "false" | "f" | "no" | "n" | "off" | "0" | "0.0" => Ok(false),
        _ => Err("must be true or false"),
    }
}

pub fn json_list<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("is not a JSON list in the API's form: {error}"))
}

pub fn json_object<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("is not a JSON object in the API's form: {error}"))
}

pub fn metadata(text: &str) -> Result<Map<String, Value>, String> {
    let object = json_object(text)?;
    Metadata::of(&object).map_err(|error| error.to_string())?;
    Ok(object)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_however_it_is_grouped() {
        for text in [
            "120400",
            "120,400",
            "120.400",
            "120 400",
            "120\u{202f}400",
            "120'400",
            "1,20,400",
            "120400.0",
            "120.400,00",
            "1.204E+05",
            "1,204e5",
        ] {
            assert_eq!(count(text), Ok(Some(120_400)), "{text}");
        }
    }

    #[test]
    fn a_vague_or_broken_count_is_refused() {
        for text in
            ["1.2K", "1.25E+01", "12.5", "1,20", "-3", "0.500", "1234,567", "99999999999999999999"]
        {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
