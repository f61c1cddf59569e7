//! The tools. Their arguments and those arguments' descriptions come from the OpenAPI document.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use axum::body::Body;
use axum::extract::Request;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use crate::openapi;

/// These could erase a link, lift a takedown or reach across workspaces.
const WITHHELD: [&str; 4] = ["imported", "blocked", "anonymous", "all_workspaces"];

pub static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let document = openapi::document();
    DEFINITIONS.iter().map(|definition| Tool::new(definition, &document)).collect()
});

struct Definition {
    name: &'static str,
    description: &'static str,
    method: &'static str,
    /// With `{code}` in the first, the second serves a call that has no code.
    paths: &'static [&'static str],
    /// An argument that is always sent, and that the caller cannot give.
    fixed: Option<(&'static str, Fixed)>,
}

enum Fixed {
    Query(&'static str),
    SwitchedOn,
}

const DEFINITIONS: [Definition; 8] = [
    Definition {
        name: "create_link",
        description: "Make a short link to `url`, and get it as `short_url`. Set `editable` for a link that will be printed, \
            since that cannot be changed later. With an `external_id`, repeating the call makes no second link.",
        method: "POST",
        paths: &["/v1/links"],
        fixed: None,
    },
    Definition {
        name: "find_links",
        description: "Search and filter the workspace's links. `count` says how many match. Give `next_cursor` as `cursor` \
            for the next page. `sort: clicks` puts the most clicked of all time first.",
        method: "GET",
        paths: &["/v1/links"],
        fixed: None,
    },
    Definition {
        name: "get_link",
        description: "Read one link by its `code`, which is what follows the slash, or by its `external_id`: \
            where it leads, its status, its options and its total of clicks.",
        method: "GET",
        paths: &["/v1/links/{code}/info"],
        fixed: None,
    },
    Definition {
        name: "edit_link",
        description: "Change the link with this `code` or `external_id`. What is left out stays, and null clears a field. \
            Only an editable link can lead somewhere new. `disabled: false` brings a disabled link back.",
        method: "PATCH",
        paths: &["/v1/links/{code}"],
        fixed: None,
    },
    Definition {
        name: "disable_link",
        description: "Stop the link with this `code` or `external_id`, so that its visitors see a notice. \
            Its settings and clicks stay, and edit_link can bring it back.",
        method: "PATCH",
        paths: &["/v1/links/{code}"],
        fixed: Some(("disabled", Fixed::SwitchedOn)),
    },
    Definition {
        name: "get_report",
        description: "Clicks, visitors and conversions for the link with this `code`, or without one for the whole workspace, \
            by default over the last 30 days. It has them by day, country, referrer, device, campaign and variant, \
            and each of those is a filter too. For an A/B test, `tests` says whether there is a clear winner.",
        method: "GET",
        paths: &["/v1/links/{code}/stats", "/v1/stats"],
        fixed: None,
    },
    Definition {
        name: "find_broken_links",
        description: "The links whose page has gone, the most clicked first. Each one's `health` says which address fails, \
            and how. It is empty unless an admin has turned on the workspace's link checks.",
        method: "GET",
        paths: &["/v1/links"],
        fixed: Some(("health", Fixed::Query("broken"))),
    },
    Definition {
        name: "get_qr_code",
        description: "The QR code of the link with this `code`, as a PNG image.",
        method: "GET",
        paths: &["/v1/links/{code}/qr"],
        fixed: Some(("format", Fixed::Query("png"))),
    },
];

pub struct Tool {
    pub listed: rmcp::model::Tool,
    definition: &'static Definition,
    in_query: BTreeSet<String>,
    in_body: BTreeSet<String>,
}

impl Tool {
    fn new(definition: &'static Definition, document: &Value) -> Self {
        let Definition { name, description, method, paths, fixed } = definition;
        let mut query = JsonObject::new();
        let mut body = JsonObject::new();
        let mut required = json!([]);
        for path in paths.iter().rev() {
            let operation = &document["paths"][path][method.to_lowercase()];
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            for parameter in parameters.filter(|parameter| parameter["in"] == "query") {
                let mut schema = inlined(&parameter["schema"], document);
                if let Some(words) = parameter.get("description") {
                    schema["description"] = words.clone();
                }
                query.insert(parameter["name"].as_str().unwrap_or_default().to_owned(), schema);
            }
            let schema = &operation["requestBody"]["content"]["application/json"]["schema"];
            let mut schema = inlined(schema, document);
            if let (None, Value::Object(fields)) = (fixed, schema["properties"].take()) {
                body = fields;
                required = schema.get("required").cloned().unwrap_or(required);
            }
        }
        if let Some(code) = query.get_mut("code") {
            *code = json!({"type": "string", "description": "What follows the slash in the short link."});
        }
        // In an edit, `workspace` would move the link.
        body.remove("workspace");
        let is_offered = |name: &String, _: &mut Value| {
            !WITHHELD.contains(&name.as_str()) && fixed.as_ref().is_none_or(|(own, _)| own != name)
        };
        query.retain(is_offered);
        body.retain(is_offered);

        let in_query = query.keys().cloned().collect();
        let in_body = body.keys().cloned().collect();
        query.append(&mut body);
        let schema = JsonObject::from_iter([
            ("type".to_owned(), json!("object")),
            ("properties".to_owned(), query.into()),
            ("required".to_owned(), required),
            ("additionalProperties".to_owned(), json!(false)),
        ]);
        let hints = ToolAnnotations::new()
            .read_only(*method == "GET")
            .destructive(*method == "PATCH")
            .open_world(false);
        let listed = rmcp::model::Tool::new(*name, *description, schema).annotate(hints);
        Self { listed, definition, in_query, in_body }
    }

    /// The API's request for a call, or what is wrong with its arguments.
    pub fn request(&self, arguments: JsonObject) -> Result<Request, String> {
        let Definition { method, paths, fixed, .. } = self.definition;
        let is_given = |name| arguments.get(name).is_some_and(|value| !value.is_null());
        let path = match paths {
            _ if is_given("code") || is_given("external_id") => paths[0],
            [only] if only.contains("{code}") => return Err("give the link's code".to_owned()),
            _ => paths[paths.len() - 1],
        };
        let mut query = Serializer::new(String::new());
        let mut body = JsonObject::new();
        match fixed {
            Some((name, Fixed::Query(value))) => drop(query.append_pair(name, value)),
            Some((name, Fixed::SwitchedOn)) => drop(body.insert((*name).to_owned(), true.into())),
            None => {}
        }
        for (name, value) in arguments {
            if self.in_body.contains(&name) {
                body.insert(name, value);
            } else if self.in_query.contains(&name) {
                query.extend_pairs(texts_of(value).into_iter().map(|text| (&name, text)));
            } else {
                return Err(format!("{name:?} is no argument of this tool"));
            }
        }
        // With `-` in the path, the code is in the query.
        let address = format!("{}?{}", path.replace("{code}", "-"), query.finish());
        let request = Request::builder().method(*method).uri(address);
        request.body(Body::from(Value::Object(body).to_string())).map_err(|error| error.to_string())
    }
}

fn texts_of(value: Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text],
        Value::Array(values) => values.into_iter().flat_map(texts_of).collect(),
        other => vec![other.to_string()],
    }
}

/// A tool's schema must stand alone. None of the API's refers to itself.
fn inlined(schema: &Value, document: &Value) -> Value {
    let named = schema["$ref"].as_str().and_then(|name| document.pointer(name.strip_prefix('#')?));
    match named.unwrap_or(schema) {
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), inlined(value, document))).collect()
        }
        Value::Array(values) => values.iter().map(|value| inlined(value, document)).collect(),
        other => other.clone(),
    }
}
