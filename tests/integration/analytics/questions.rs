//! Filters, campaigns, scans and shared reports.

mod against_a_plain_count;
mod filters;
mod shares;
mod sources;

use serde_json::{Value, json};

const PHONE: &str = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1";
const NOON: &str = "2030-01-01T12:00:00Z";

/// A list as an object of clicks by name, or by code.
fn counts(list: &Value) -> Value {
    let entry = |row: &Value| {
        (
            row.get("name").unwrap_or(&row["code"]).as_str().unwrap().to_owned(),
            row["clicks"].clone(),
        )
    };
    json!(list.as_array().unwrap().iter().map(entry).collect::<serde_json::Map<_, _>>())
}
