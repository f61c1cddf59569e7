//! Between a link and the form that makes or edits it.

mod utm;

use std::hash::{DefaultHasher, Hash, Hasher};

use linnet_domain::{Device, Link, Tag};
use linnet_service::{Idempotency, NewLink};
use linnet_wire::{CreateRequest, EditRequest, Patch, RuleBody, VariantBody};
use strum::VariantArray;

use crate::request::fields::Fields;
use crate::request::local_time::LocalTime;
use utm::Utm;

const RULE: [&str; 4] = ["rules.countries", "rules.devices", "rules.languages", "rules.url"];
const VARIANT: [&str; 3] = ["variants.name", "variants.url", "variants.weight"];
const COMMAS: [char; 3] = [',', '，', '、'];
const DEFAULT_WEIGHT: i64 = 50;

/// A view of the form's fields, with the zone that its times are in.
pub struct LinkForm<'a> {
    fields: &'a Fields,
    utm: Utm,
    time: LocalTime,
}

impl<'a> LinkForm<'a> {
    pub fn read(fields: &'a Fields, time: &LocalTime) -> Self {
        Self { fields, utm: Utm::in_form(fields), time: time.in_zone(fields.text("zone")) }
    }

    pub fn blank(time: &LocalTime) -> Fields {
        (Fields::default().with("zone", time.zone_name()))
            .with("editable", "on")
            .with("nonce", rand::random::<u64>())
    }

    pub fn filled(link: &Link, time: &LocalTime) -> Fields {
        let Link {
            target,
            rules,
            variants,
            title,
            tags,
            starts_at,
            expires_at,
            // These are settled when the link is made, or have a button of their own.
            key: _,
            id: _,
            is_alias: _,
            permanent: _,
            forward_query: _,
            editable: _,
            external_id: _,
            workspace: _,
            created_by: _,
            manage_token: _,
            created_at: _,
            stored_at: _,
            imported_clicks: _,
            reclaim_at: _,
            disabled: _,
            blocked: _,
            erased: _,
            revision: _,
        } = link;
        let utm = Utm::shared_by(link.targets().map(|target| target.as_str()).collect());
        let mut fields = (utm.to_form().with("zone", time.zone_name()))
            .with("url", utm.take_from(target.as_str()))
            .with_all("title", title)
            .with_all("shown_tag", tags)
            .with_all("tag", tags)
            .with_all("starts_at", starts_at.map(|at| time.to_input(at)))
            .with_all("expires_at", expires_at.map(|at| time.to_input(at)));
        for rule in rules {
            let devices = Device::VARIANTS.iter().filter(|device| rule.devices.contains(device));
            let cells = [
                joined(&rule.countries),
                joined(devices),
                joined(&rule.languages),
                utm.take_from(rule.target.as_str()),
            ];
            fields = RULE.iter().zip(cells).fold(fields, |all, (name, cell)| all.with(name, cell));
        }
        for variant in variants {
            let url = utm.take_from(variant.target.as_str());
            let cells = [variant.name.to_string(), url, variant.weight.to_string()];
            fields =
                VARIANT.iter().zip(cells).fold(fields, |all, (name, cell)| all.with(name, cell));
        }
        let seen = LinkForm::read(&fields, time).fingerprints();
        fields.with("seen", seen.join(" "))
    }

    /// Blank rows are dropped, here and when the form is shown again, so an error's row stays right.
    pub fn rule_rows(&self) -> Vec<[&'a str; 4]> {
        self.fields.rows(RULE).filter(|row| *row != [""; 4]).collect()
    }

    pub fn variant_rows(&self) -> Vec<[&'a str; 3]> {
        self.fields.rows(VARIANT).filter(|row| *row != [""; 3]).collect()
    }

    pub fn has_utm(&self) -> bool {
        !self.utm.is_empty()
    }

    pub fn to_new_link(&self) -> NewLink {
        let is_ticked = |name| Some(self.fields.has(name));
        let request = CreateRequest {
            url: self.url(),
            alias: self.fields.given("alias"),
            domain: self.fields.given("domain"),
            title: self.fields.given("title"),
            tags: Some(self.typed_tags().collect()),
            starts_at: self.time("starts_at"),
            expires_at: self.time("expires_at"),
            permanent: is_ticked("permanent"),
            forward_query: is_ticked("forward_query"),
            editable: is_ticked("editable"),
            disabled: is_ticked("disabled"),
            rules: Some(self.rules()),
            variants: Some(self.variants()),
            external_id: self.fields.given("external_id"),
            ttl_days: None,
            imported: None,
        };
        // A form that is sent again makes no second link. A new form, filled in alike, does.
        let key = format!("{} {}", self.fields.text("nonce"), Idempotency::canonical(&request));
        NewLink::new(request, self.fields.given("workspace"), Some(key))
    }

    /// Holds only what the person changed. So it undoes no edit that a colleague made meanwhile,
    /// and does not round a time that the form shows to the minute.
    pub fn to_edit(&self, link: &Link) -> EditRequest {
        let mut seen = self.fields.text("seen").split(' ');
        let [url, rules, variants, title, start, end] =
            self.fingerprints().map(|now| seen.next() != Some(&now));
        // The form of a link that is not editable has no destinations.
        let has_targets = self.fields.has("url");
        let time = |changed, name| if changed { self.time(name).into() } else { Patch::Keep };
        EditRequest {
            url: (has_targets && url).then(|| self.url()),
            rules: (has_targets && rules).then(|| self.rules()),
            variants: (has_targets && variants).then(|| self.variants()),
            title: title.then(|| self.fields.text("title").to_owned()),
            tags: self.changed_tags(link),
            starts_at: time(start, "starts_at"),
            expires_at: time(end, "expires_at"),
            ttl_days: None,
            disabled: None,
            blocked: None,
        }
    }

    fn fingerprints(&self) -> [String; 6] {
        [
            fingerprint(self.url()),
            fingerprint(self.rules()),
            fingerprint(self.variants()),
            fingerprint(self.fields.text("title")),
            fingerprint(self.fields.text("starts_at")),
            fingerprint(self.fields.text("expires_at")),
        ]
    }

    fn url(&self) -> String {
        self.utm.add_to(self.fields.text("url"))
    }

    fn typed_tags(&self) -> impl Iterator<Item = String> {
        self.fields
            .text("tags")
            .split(COMMAS)
            .filter(|tag| !tag.trim().is_empty())
            .map(str::to_owned)
    }

    /// The tags that the link had are check boxes, since one may hold a comma.
    pub fn shown_tags(&self) -> Vec<(&'a str, bool)> {
        let is_kept = |tag| self.fields.all("tag").any(|kept| kept == tag);
        self.fields.all("shown_tag").map(|tag| (tag, is_kept(tag))).collect()
    }

    fn changed_tags(&self, link: &Link) -> Option<Vec<String>> {
        let (shown, present) = (self.shown_tags(), link.tags.iter().map(Tag::to_string));
        let kept = present.clone().filter(|tag| !shown.contains(&(tag, false)));
        let tags: Vec<_> = kept.chain(self.typed_tags()).collect();
        (!present.eq(tags.iter().cloned())).then_some(tags)
    }

    fn time(&self, name: &str) -> Option<String> {
        self.fields.given(name).map(|text| self.time.read_input(text))
    }

    fn rules(&self) -> Vec<RuleBody> {
        let rule = |[countries, devices, languages, url]: [&str; 4]| RuleBody {
            countries: Some(words(countries)),
            devices: Some(words(devices)),
            languages: Some(words(languages)),
            url: self.utm.add_to(url),
        };
        self.rule_rows().into_iter().map(rule).collect()
    }

    fn variants(&self) -> Vec<VariantBody> {
        let rows = self.variant_rows();
        let mut letters =
            ('A'..='Z').map(String::from).filter(|letter| rows.iter().all(|row| row[0] != letter));
        let variant = |&[name, url, weight]: &[&str; 3]| VariantBody {
            name: if name.is_empty() { letters.next().unwrap_or_default() } else { name.into() },
            url: self.utm.add_to(url),
            // The use case refuses 0, and says what a weight must be.
            weight: if weight.is_empty() { DEFAULT_WEIGHT } else { weight.parse().unwrap_or(0) },
        };
        rows.iter().map(variant).collect()
    }
}

fn words(list: &str) -> Vec<String> {
    list.split([',', ';', ' ']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn joined(words: impl IntoIterator<Item: ToString>) -> String {
    words.into_iter().map(|word| word.to_string()).collect::<Vec<_>>().join(", ")
}

fn fingerprint(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:x}", hasher.finish())
}
