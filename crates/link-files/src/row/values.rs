//! Counts, flags, tags and the like, as people and spreadsheets write them.

use std::sync::LazyLock;

use linnet_domain::Target;
use regex::Regex;
use serde::de::DeserializeOwned;

use crate::text::spreadsheet::TAG_SEPARATORS;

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

/// A URL parser drops line breaks, which would join two addresses into one.
pub fn target(text: &str) -> Result<Target, String> {
    if text.contains(['\n', '\t']) {
        return Err("has a line break or a tab".to_owned());
    }
    Target::parse_with_any_scheme(text).map_err(|error| error.to_string())
}

pub fn count(text: &str) -> Result<Option<u64>, &'static str> {
    if is_nothing(text) {
        return Ok(None);
    }
    let whole = COUNT.captures(text).and_then(|parts| parts.get(1).or(parts.get(2)));
    let digits = whole.map(|whole| whole.as_str().replace(|each: char| !each.is_ascii_digit(), ""));
    digits.and_then(|digits| digits.parse().ok()).map(Some).ok_or("is not a whole number")
}

pub fn flag(text: &str) -> Result<bool, &'static str> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" => Ok(true),
        "false" | "no" | "n" | "0" => Ok(false),
        _ => Err("must be true or false"),
    }
}

/// `None` for a status that no shortener is known to write. Bitly's hidden links still redirect.
pub fn is_stopped(status: &str) -> Option<bool> {
    match status.trim().to_lowercase().as_str() {
        "active" | "enabled" | "live" | "hidden" | "archived" | "scheduled" | "expired"
        | "used_up" | "retired" => Some(false),
        "disabled" | "inactive" | "deactivated" | "deleted" | "blocked" | "banned" => Some(true),
        _ => None,
    }
}

/// Titles that were taken from web pages often have line breaks.
pub fn one_line(text: &str) -> String {
    let parts = text.split(['\n', '\r', '\t']).map(str::trim).filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join(" ")
}

pub fn tags(text: &str) -> Vec<String> {
    serde_json::from_str(text).unwrap_or_else(|_| {
        let separator =
            TAG_SEPARATORS.into_iter().find(|&separator| text.contains(separator)).unwrap_or('|');
        text.split(separator)
            .map(str::trim)
            .filter(|tag| !tag.is_empty())
            .map(str::to_owned)
            .collect()
    })
}

pub fn json_list<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("is not a JSON list in the API's form: {error}"))
}

pub fn json_object<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text)
        .map_err(|error| format!("is not a JSON object in the API's form: {error}"))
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
        ] {
            assert_eq!(count(text), Ok(Some(120_400)), "{text}");
        }
    }

    #[test]
    fn a_rounded_or_broken_count_is_refused() {
        for text in
            ["1.2K", "1.2E+03", "12.5", "1,20", "-3", "0.500", "1234,567", "99999999999999999999"]
        {
            assert!(count(text).is_err(), "{text}");
        }
    }
}
