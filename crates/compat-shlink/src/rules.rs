//! Redirect rules. One of Linnet's may list several countries, where Shlink needs a rule for each.

use axum::Json;
use linnet_domain::{Device, Link, Rule};
use linnet_http::Segment;
use linnet_service::LinkName;
use linnet_wire::{LinkPatch, RuleBody};
use serde_json::{Value, json};

use crate::call::Call;
use crate::error::{Error, Outcome};
use crate::input::Input;

const FIELD: &str = "redirectRules";
const COUNTRY: &str = "geolocation-country-code";

pub async fn list(Segment(code): Segment, mut call: Call) -> Outcome {
    Ok(describe(&call.link(code).await?.link))
}

pub async fn replace(Segment(code): Segment, mut call: Call, mut body: Input) -> Outcome {
    let name = LinkName::from(&call.link(code).await?.link.key);
    let rules = body.objects(FIELD)?.into_iter().map(read_rule).collect::<Result<_, _>>()?;
    body.finish()?;
    let edit = LinkPatch { rules: Some(rules), ..LinkPatch::default() };
    Ok(describe(&call.service.links().edit(&call.caller, &name, &edit).await?.link))
}

fn read_rule(mut fields: Input) -> Result<RuleBody, Error> {
    let mut rule = RuleBody { url: fields.required("longUrl")?, ..RuleBody::default() };
    // In Shlink, too, the order of the list decides.
    fields.text("priority")?;
    for mut condition in fields.objects("conditions")? {
        let kind = condition.required("type")?;
        let value = condition.text("matchValue")?.unwrap_or_default();
        let (list, values) = match (kind.as_str(), value.as_str()) {
            ("device", "mobile") => {
                (&mut rule.devices, vec!["ios".to_owned(), "android".to_owned()])
            }
            ("device", "ios" | "android" | "desktop") => (&mut rule.devices, vec![value]),
            ("language", _) => (&mut rule.languages, vec![value]),
            (COUNTRY, _) => (&mut rule.countries, vec![value]),
            _ => {
                let known = "Linnet knows country, language, and the devices ios, android, mobile and desktop";
                return Err(Error::invalid(
                    FIELD,
                    format!("cannot have the condition {kind:.64} {value:.64}; {known}"),
                ));
            }
        };
        if list.replace(values).is_some() {
            return Err(Error::invalid(FIELD, format!("may have one {kind} condition in a rule")));
        }
        condition.finish()?;
    }
    fields.finish()?;
    Ok(rule)
}

fn describe(link: &Link) -> Json<Value> {
    let rules = link.routing.rules.iter().flat_map(|rule| {
        combinations(rule).into_iter().map(|conditions| (conditions, &rule.target))
    });
    let rules = rules.zip(1..).map(|((conditions, target), priority)| {
        json!({"longUrl": target.as_str(), "priority": priority, "conditions": conditions})
    });
    Json(
        json!({"defaultLongUrl": link.routing.target.as_str(), FIELD: rules.into_iter().collect::<Vec<_>>()}),
    )
}

/// Every way to take one value of each condition.
fn combinations(Rule { countries, devices, languages, target: _ }: &Rule) -> Vec<Vec<Value>> {
    let devices = match devices[..] {
        [Device::Ios, Device::Android] | [Device::Android, Device::Ios] => vec!["mobile"],
        _ => devices.iter().map(|device| device.into_str()).collect(),
    };
    let conditions = [
        (COUNTRY, countries.iter().map(|country| country.as_str()).collect()),
        ("device", devices),
        ("language", languages.iter().map(|language| language.as_str()).collect()),
    ];
    let mut all = vec![Vec::new()];
    for (kind, values) in conditions.into_iter().filter(|(_, values)| !values.is_empty()) {
        let choices: Vec<_> = values
            .iter()
            .map(|value| json!({"type": kind, "matchKey": null, "matchValue": value}))
            .collect();
        let extend = |begun: &Vec<Value>| {
            choices
                .iter()
                .map(|choice| [begun, std::slice::from_ref(choice)].concat())
                .collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extend).collect();
    }
    all
}
