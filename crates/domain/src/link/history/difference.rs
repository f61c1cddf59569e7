//! A change to a link in words, for the dashboard and the command line.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::label;

/// One thing that a change altered. Nothing in it is cut short.
#[derive(Debug, PartialEq)]
pub struct Difference {
    /// Such as "Title" or "Rule 2".
    pub what: String,
    /// Empty where there was no value. A switch has neither: `what` says it all.
    pub from: String,
    pub to: String,
}

impl Difference {
    /// `from` and `to` are the fields of a [`LinkChange`](crate::LinkChange).
    pub fn all(
        from: &Map<String, Value>,
        to: &Map<String, Value>,
        write_time: impl Fn(&Timestamp) -> String,
    ) -> Vec<Self> {
        let of_field = |(field, to): (&String, &Value)| {
            let values = [from.get(field).unwrap_or(&Value::Null), to];
            let time = |value: &Value| Some(write_time(&value.as_str()?.parse().ok()?));
            let [from, to] = match field.as_str() {
                "rules" => return of_rows(values.map(rules), "Order of rules"),
                "variants" => return of_rows(values.map(variants), "Order of variants"),
                "card" => return of_rows(values.map(card), "Card"),
                "starts_at" | "expires_at" => values.map(|value| time(value).unwrap_or_default()),
                _ => values.map(text),
            };
            vec![Self { what: label(field, values[1]).to_owned(), from, to }]
        };
        to.iter().flat_map(of_field).collect()
    }
}

/// A rule or a variant: what it is called, and what it says.
type Row = (String, String);

fn of_rows([before, after]: [Vec<Row>; 2], order: &str) -> Vec<Difference> {
    let find = |rows: &[Row], name: &str| {
        rows.iter().find(|row| row.0 == name).map(|row| row.1.clone()).unwrap_or_default()
    };
    let added = after.iter().filter(|(name, _)| find(&before, name).is_empty());
    let compared = before.iter().chain(added).map(|(name, _)| Difference {
        what: name.clone(),
        from: find(&before, name),
        to: find(&after, name),
    });
    let mut differences: Vec<_> = compared.filter(|each| each.from != each.to).collect();
    if differences.is_empty() {
        let names =
            |rows: Vec<Row>| rows.into_iter().map(|row| row.0).collect::<Vec<_>>().join(", ");
        differences.push(Difference { what: order.into(), from: names(before), to: names(after) });
    }
    differences
}

fn rules(list: &Value) -> Vec<Row> {
    let row = |(number, rule): (usize, &Value)| {
        let conditions = ["countries", "devices", "languages"].map(|name| text(&rule[name]));
        let conditions: Vec<_> = conditions.into_iter().filter(|each| !each.is_empty()).collect();
        (format!("Rule {number}"), format!("{} → {}", conditions.join(" and "), text(&rule["url"])))
    };
    (1..).zip(list.as_array().into_iter().flatten()).map(row).collect()
}

fn variants(list: &Value) -> Vec<Row> {
    let row = |variant: &Value| {
        let [name, url, weight] = ["name", "url", "weight"].map(|part| text(&variant[part]));
        (format!("Variant {name}"), format!("{url} (weight {weight})"))
    };
    list.as_array().into_iter().flatten().map(row).collect()
}

fn card(card: &Value) -> Vec<Row> {
    let parts =
        [("Card's title", "title"), ("Card's text", "description"), ("Card's image", "image_url")];
    let rows = parts.map(|(label, part)| (label.to_owned(), text(&card[part])));
    rows.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn text(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(_) => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}
