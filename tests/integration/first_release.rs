//! Whatever was written against 0.1.0 still works. `tests/first-release` holds that release's OpenAPI
//! document and template, and what its command line printed. `storage/fixtures.rs` covers its data.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Terminal, repository_file, template};

/// In a recording, stands for a value that differs from run to run, or for words meant for people.
const ANY: &str = "<any>";

#[derive(Deserialize)]
struct Recording {
    /// The flags and variables in the help of each command.
    options: BTreeMap<String, Vec<String>>,
    files: BTreeMap<String, String>,
    calls: Vec<RecordedCall>,
}

#[derive(Deserialize)]
struct RecordedCall {
    /// `ID` is the id that an earlier call printed. Here and in the output, `SERVER` is the server's address.
    arguments: String,
    status: i32,
    printed: Vec<Value>,
}

fn released<T: for<'a> Deserialize<'a>>(name: &str) -> T {
    let file = repository_file(&format!("tests/first-release/{name}"));
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap()
}

#[test]
fn every_route_takes_and_gives_what_it_did() {
    let (old, new) = (promises(&released("openapi.json")), promises(&crate::openapi::generated()));
    assert!(old.len() > 1_000);
    let is_demand =
        |promise: &&String| !promise.contains(" reply ") && promise.ends_with("required");
    let broken = Vec::from_iter(old.difference(&new).filter(|promise| !is_demand(promise)));
    assert_eq!(broken, [""; 0]);

    // What was optional stays so. A new optional object may have required parts.
    let has_old_parent = |demand: &&String| {
        let parent = demand.rsplitn(3, ' ').last().unwrap();
        old.iter().any(|promise| promise.starts_with(&format!("{parent} ")))
    };
    let demands = Vec::from_iter(new.difference(&old).filter(is_demand).filter(has_old_parent));
    assert_eq!(demands, [""; 0]);
}

/// One line for each parameter, field and status of each route, such as `post /v1/links body url string`.
fn promises(document: &Value) -> BTreeSet<String> {
    let mut lines = BTreeSet::new();
    for (path, methods) in members(&document["paths"]) {
        for (method, operation) in members(methods) {
            let route = format!("{method} {path}");
            for parameter in operation["parameters"].as_array().into_iter().flatten() {
                let place = format!("{route} {} {}", parameter["in"], parameter["name"]);
                lines.extend((parameter["required"] == true).then(|| format!("{place} required")));
                describe(document, &parameter["schema"], &place, &mut lines);
            }
            for (_, body) in members(&operation["requestBody"]["content"]) {
                describe(document, &body["schema"], &format!("{route} body"), &mut lines);
            }
            for (status, reply) in members(&operation["responses"]) {
                let place = format!("{route} reply {status}");
                for (_, body) in members(&resolved(document, reply)["content"]) {
                    describe(document, &body["schema"], &place, &mut lines);
                }
                lines.insert(place);
            }
        }
    }
    lines
}

fn describe(document: &Value, schema: &Value, place: &str, lines: &mut BTreeSet<String>) {
    let schema = resolved(document, schema);
    let list = |name: &str| schema[name].as_array().into_iter().flatten();
    for kind in list("type").chain([&schema["type"]]).chain(list("enum")).filter_map(Value::as_str)
    {
        lines.insert(format!("{place} {kind}"));
    }
    for name in list("required").filter_map(Value::as_str) {
        lines.insert(format!("{place} {name} required"));
    }
    for part in list("allOf").chain(list("oneOf")).chain(schema.get("items")) {
        describe(document, part, place, lines);
    }
    for (name, field) in members(&schema["properties"]) {
        describe(document, field, &format!("{place} {name}"), lines);
    }
}

fn resolved<'a>(document: &'a Value, value: &'a Value) -> &'a Value {
    value["$ref"].as_str().map_or(value, |reference| document.pointer(&reference[1..]).unwrap())
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

#[test]
fn the_template_has_every_parameter_and_output_and_needs_no_new_one() {
    let (old, new) = (template::read("tests/first-release/template.yaml"), &*template::TEMPLATE);
    for section in ["Parameters", "Outputs"] {
        assert!(members(&old[section]).count() > 5);
        for (name, _) in members(&old[section]) {
            assert!(new[section][name].is_object(), "{name} is gone");
        }
    }
    for (name, parameter) in members(&new["Parameters"]) {
        let before = &old["Parameters"][name];
        let was_needed = before.is_object() && before["Default"].is_null();
        assert!(was_needed || !parameter["Default"].is_null(), "{name} has no default");
        if let Some(allowed) = parameter["AllowedValues"].as_array() {
            let mut earlier = before["AllowedValues"].as_array().into_iter().flatten();
            assert!(earlier.all(|value| allowed.contains(value)), "{name} allows less");
        }
    }
}

#[tokio::test]
async fn every_command_has_its_flags_and_prints_its_json() {
    let (Recording { options, files, calls }, terminal) =
        (released("commands.json"), Terminal::start().await);
    for (command, names) in options {
        let help = terminal.ok(&Vec::from_iter(command.split_whitespace().chain(["--help"]))).await;
        let words = BTreeSet::from_iter(help.split([' ', '\n', ',', '=', ']']));
        for name in names {
            assert!(words.contains(name.as_str()), "`linnet {command}` has lost {name}");
        }
    }

    for (name, text) in files {
        std::fs::write(terminal.folder.path().join(name), text).unwrap();
    }
    let mut id = String::new();
    for RecordedCall { arguments, status, printed: expected } in calls {
        let arguments = arguments.replace("SERVER", &terminal.server.url);
        let words = arguments.split(' ').map(|word| if word == "ID" { &id } else { word });
        let printed = terminal.run(&Vec::from_iter(words.chain(["--json"]))).await;
        assert_eq!(printed.status, status, "{arguments}: {printed:#?}");
        let text = printed.stdout.replace(&terminal.server.url, "SERVER");
        let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>();
        let actual = Value::from_iter(values.map(Result::unwrap));
        let expected = Value::from(expected);
        assert!(holds(&actual, &expected), "{arguments}: {actual:#} lacks {expected:#}");
        if let Some(new) = actual[0]["id"].as_str().or(actual[0]["reports"][0]["id"].as_str()) {
            id = new.to_owned();
        }
    }
}

/// A later release may add fields.
fn holds(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (_, Value::String(text)) if text == ANY => !actual.is_null(),
        (Value::Object(given), Value::Object(fields)) => (fields.iter())
            .all(|(name, value)| given.get(name).is_some_and(|given| holds(given, value))),
        (Value::Array(these), Value::Array(those)) => {
            these.len() == those.len() && these.iter().zip(those).all(|(a, b)| holds(a, b))
        }
        _ => actual == expected,
    }
}
