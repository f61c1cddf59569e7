//! One JSON object as a record.

use serde_json::{Map, Value};

use crate::layout::columns::ColumnCache;
use crate::layout::field::plain;
use crate::values::ANONYMOUS;
use crate::{Field, Record};

/// These objects are one value each. Any other's members become columns, such as `meta.maxVisits`.
const WHOLE_OBJECTS: [&str; 2] = ["card", "geo"];

pub fn record(object: Map<String, Value>, cache: &mut ColumnCache) -> Record {
    let mut members = Vec::new();
    // Another tool's `metadata` may hold an expiry or a password, which must be seen.
    let is_own_form =
        object.contains_key("external_id") || object.contains_key("track_conversions");
    for (name, value) in object {
        if is_own_form && name == Field::Metadata.name() {
            members.push((name, value));
        } else {
            flatten(name, value, &mut members);
        }
    }
    let (header, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let columns = cache.columns(header);
    let cell = |(place, value)| match value {
        Value::Null => {
            (columns.place(Field::Workspace) == Some(place)).then(|| ANONYMOUS.to_owned())
        }
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    };
    let cells = values.into_iter().enumerate().map(cell).collect();
    Record { columns, cells }
}

fn flatten(name: String, value: Value, members: &mut Vec<(String, Value)>) {
    match value {
        // Cloudflare wraps each of its bulk redirects so.
        Value::Object(inner) if name == "redirect" => members.extend(inner),
        Value::Object(inner) if !WHOLE_OBJECTS.contains(&plain(&name).as_str()) => {
            inner
                .into_iter()
                .for_each(|(part, value)| flatten(format!("{name}.{part}"), value, members));
        }
        value => members.push((name, value)),
    }
}
