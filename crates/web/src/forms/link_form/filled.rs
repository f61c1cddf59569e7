//! A link, written as its form.

use linnet_domain::{Device, Link, Routing, Target};
use strum::VariantArray;

use super::conflicts::password_version;
use super::options::with_options;
use super::utm::Utm;
use super::{LinkForm, PARTS, RULE, VARIANT, joined};
use crate::forms::merge;
use crate::request::{Fields, LocalTime};

impl LinkForm<'_> {
    /// A new link like this one. Only a password's hash is stored, so the form asks for it again.
    pub fn copied(link: &Link, time: &LocalTime) -> Fields {
        (Self::filled(link, time).without_all(&["seen", "seen_password"]))
            .with_all("domain", link.key.domain.host())
            .with("editable", "on")
            .with_all(
                "had_password",
                (link.access.password.is_some() || link.awaits_password()).then_some("on"),
            )
            .with("nonce", rand::random::<u64>())
    }

    pub fn filled(link: &Link, time: &LocalTime) -> Fields {
        let Routing { target, rules, variants, .. } = &link.routing;
        let utm = Utm::shared_by(
            link.targets().take(1 + rules.len() + variants.len()).map(Target::as_str).collect(),
        );
        let mut fields = with_options(utm.to_form().with("zone", time.zone_name()), link, time)
            .with("url", utm.take_from(target.as_str()))
            .with_all("shown_tag", &link.labels.tags)
            .with_all("tag", &link.labels.tags);
        for rule in rules {
            let devices = Device::VARIANTS.iter().filter(|device| rule.devices.contains(device));
            let cells = [
                joined(&rule.countries),
                joined(devices),
                joined(&rule.languages),
                utm.take_from(rule.target.as_str()),
            ];
            fields = fields.with_row(&RULE, cells);
        }
        for variant in variants {
            let url = utm.take_from(variant.target.as_str());
            let cells = [variant.name.to_string(), url, variant.weight.to_string()];
            fields = fields.with_row(&VARIANT, cells);
        }
        let seen = merge::seen(PARTS, &LinkForm::read(&fields, time).resolved());
        fields.with("seen", seen).with("seen_password", password_version(link))
    }
}
