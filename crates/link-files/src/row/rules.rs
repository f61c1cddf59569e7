//! Other services' ways to send some visitors elsewhere, as Linnet's rules.

use std::collections::BTreeMap;

use linnet_wire::RuleBody;
use serde::Deserialize;

use crate::error::start_of;
use crate::layout::tool::Tool;
use crate::values::{json_list, json_object};
use crate::{Field, Record, RowError};

/// Columns with a target for one kind of device: Sink's, Dub's, and those of Shlink before version 4.
const DEVICE_COLUMNS: [(&str, &str); 7] = [
    ("apple", "ios"),
    ("google", "android"),
    ("ios", "ios"),
    ("android", "android"),
    ("devicelongurlsios", "ios"),
    ("devicelongurlsandroid", "android"),
    ("devicelongurlsdesktop", "desktop"),
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShlinkRule {
    long_url: String,
    #[serde(default)]
    priority: i64,
    conditions: Vec<ShlinkCondition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ShlinkCondition {
    #[serde(rename = "type")]
    kind: String,
    match_value: Option<String>,
}

pub fn read(record: &Record, notes: &mut Vec<String>) -> Result<Vec<RuleBody>, RowError> {
    let own = |name| record.own(name);
    let unreadable = |text, cause| RowError::value(Field::Rules.name(), text, cause);
    let mut rules = record.parse(Field::Rules, json_list)?.unwrap_or_default();
    for (column, device) in DEVICE_COLUMNS {
        let rule = |url: &str| RuleBody { devices: Some(vec![device.to_owned()]), ..to(url) };
        rules.extend(own(column).map(rule));
    }
    if let Some(text) = own("geo") {
        let by_country: BTreeMap<String, String> =
            json_object(text).map_err(|cause| unreadable(text, cause))?;
        let rule = |(country, url): (String, String)| RuleBody {
            countries: Some(vec![country]),
            ..to(&url)
        };
        rules.extend(by_country.into_iter().map(rule));
    }
    if let Some(text) = own("redirectrules") {
        let mut theirs: Vec<ShlinkRule> =
            json_list(text).map_err(|cause| unreadable(text, cause))?;
        theirs.sort_by_key(|rule| rule.priority);
        for rule in theirs {
            match from_shlink(&rule) {
                Ok(rule) => rules.push(rule),
                Err(condition) => notes.push(format!(
                    "warning: its rule for {} is left out, since Linnet has no condition like {:?}",
                    start_of(&rule.long_url),
                    start_of(&condition),
                )),
            }
        }
    } else if own("hasredirectrules").is_some() {
        notes.push("warning: it has redirect rules that were not read; import with --from shlink --update to get them".to_owned());
    }
    if own("deeplinks").or(own("dynamicrouting")).is_some() {
        notes.push(
            "warning: its deep links and routing are left out, so everyone goes to its target"
                .to_owned(),
        );
    }
    Ok(rules)
}

/// Such a rule can take every visitor, so the link's own target may not have been served at all.
pub fn depend_on_the_date(record: &Record) -> bool {
    let text = record.named("redirectrules").filter(|_| record.columns.tool == Tool::Shlink);
    let rules: Vec<ShlinkRule> = text.and_then(|text| json_list(text).ok()).unwrap_or_default();
    rules
        .iter()
        .flat_map(|rule| &rule.conditions)
        .any(|condition| condition.kind.ends_with("-date"))
}

/// All of a rule or none, since without one of its conditions it would take more visitors. The error is that condition.
fn from_shlink(theirs: &ShlinkRule) -> Result<RuleBody, String> {
    let mut rule = to(&theirs.long_url);
    for ShlinkCondition { kind, match_value } in &theirs.conditions {
        let value = match_value.as_deref().unwrap_or_default();
        let (condition, values) = match (kind.as_str(), value) {
            ("device", "mobile") => (&mut rule.devices, vec!["ios", "android"]),
            ("device", "ios" | "android" | "desktop") => (&mut rule.devices, vec![value]),
            ("language", _) => (&mut rule.languages, vec![value]),
            ("geolocation-country-code", _) => (&mut rule.countries, vec![value]),
            _ => return Err(format!("{kind} {value}")),
        };
        // Shlink asks for both of two such conditions, and Linnet for either.
        if condition.replace(values.into_iter().map(str::to_owned).collect()).is_some() {
            return Err(format!("{kind} twice"));
        }
    }
    if theirs.conditions.is_empty() { Err("none".to_owned()) } else { Ok(rule) }
}

fn to(url: &str) -> RuleBody {
    RuleBody { url: url.to_owned(), ..RuleBody::default() }
}
