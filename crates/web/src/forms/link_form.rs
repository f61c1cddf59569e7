//! Between a link and the form that makes or edits it.

mod conflicts;
mod filled;
mod options;
mod utm;

use linnet_domain::{Country, Language, Link, Tag, Target};
use linnet_service::{Idempotency, NewLink};
use linnet_wire::{CreateRequest, LinkPatch, Patch, RuleBody, VariantBody};

use crate::forms::form::Form;
use crate::forms::merge::{Conflict, canonical};
use crate::forms::pasted;
use crate::request::{Fields, LocalTime};
use options::{PARTS, PARTS_WITHOUT_ROUTING};
use utm::Utm;

const RULE: [&str; 4] = ["rules.countries", "rules.devices", "rules.languages", "rules.url"];
const VARIANT: [&str; 3] = ["variants.name", "variants.url", "variants.weight"];
const ADDRESSES: [&str; 3] = ["url", "rules.url", "variants.url"];
const CARD: [&str; 3] = ["card.title", "card.description", "card.image_url"];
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

    /// Blank rows are dropped, here and when the form is shown again, so an error's row stays right.
    pub fn rule_rows(&self) -> Vec<[&'a str; 4]> {
        self.fields.rows(RULE)
    }

    pub fn variant_rows(&self) -> Vec<[&'a str; 3]> {
        self.fields.rows(VARIANT)
    }

    pub fn has_utm(&self) -> bool {
        !self.utm.is_empty()
    }

    /// The form with its complaint, if it would be saved but not do what was meant.
    pub fn slip(&self) -> Option<Form> {
        pasted::offer_address(self.fields, &[&ADDRESSES[..], &["expired_url"]].concat())
            .or_else(|| self.wasted_utm())
            .or_else(|| self.forgotten_password())
            .or_else(|| self.malformed_metadata())
    }

    /// A copy of a protected link must not become public by oversight.
    fn forgotten_password(&self) -> Option<Form> {
        let is_decided = self.is_ticked("password") || self.is_ticked("remove_password");
        let complaint = "the original has a password; enter one, or choose to do without";
        (self.is_ticked("had_password") && !is_decided)
            .then(|| Form::faulted(self.fields.clone(), "password", complaint))
    }

    fn malformed_metadata(&self) -> Option<Form> {
        let error = self.metadata()?.err()?;
        let complaint = format!("this must be a JSON object, such as {{\"order\": 1041}}: {error}");
        Some(Form::faulted(self.fields.clone(), "metadata", complaint))
    }

    fn wasted_utm(&self) -> Option<Form> {
        // With variants, no visitor is sent to the link's own address.
        let used = &ADDRESSES[usize::from(!self.variant_rows().is_empty())..];
        let urls: Vec<_> =
            used.iter().flat_map(|name| self.fields.all(name)).map(str::trim).collect();
        let name = self.utm.first_wasted(self.fields, &urls)?;
        let complaint = format!(
            "the address has its own {name}, so this would not be used; remove one or the other"
        );
        Some(Form::faulted(self.fields.clone(), name, complaint))
    }

    pub fn to_new_link(&self) -> NewLink {
        let tags = self.fields.all("tag").map(str::to_owned).chain(self.typed_tags());
        let request = CreateRequest {
            alias: self.fields.given("alias"),
            // The use case refuses 0, and says what a length must be.
            code_length: self
                .fields
                .given("code_length")
                .map(|text| pasted::whole_number(&text).unwrap_or(0)),
            domain: self.fields.given("domain"),
            tags: Some(tags.collect()),
            editable: Some(self.is_ticked("editable")),
            disabled: Some(self.is_ticked("disabled")),
            external_id: self.fields.given("external_id"),
            password: self.fields.given("password"),
            ..self.patch(|_| true).into()
        };
        // A form that is sent again makes no second link. A new form, filled in alike, does.
        let key = format!("{} {}", self.fields.text("nonce"), Idempotency::canonical(&request));
        NewLink::new(request, self.fields.given("workspace"), Some(key))
    }

    /// Holds only what the person changed. So it undoes no edit that a colleague made meanwhile,
    /// and does not round a time that the form shows to the minute.
    pub fn to_edit(&self, link: &Link) -> Result<LinkPatch, Vec<Conflict>> {
        let parts = if self.fields.has("url") { PARTS } else { &PARTS[..PARTS_WITHOUT_ROUTING] };
        let changes = self.changes(parts, link)?;

        let changed = LinkForm { fields: &changes, utm: Utm::default(), time: self.time.clone() };
        let password = self.fields.given("password");
        Ok(LinkPatch {
            tags: self.changed_tags(link),
            password: Patch::when(
                password.is_some() || self.is_ticked("remove_password"),
                password,
            ),
            ..changed.patch(|name| changes.has(name))
        })
    }

    /// The form with each address as it will be saved, so that two can be compared.
    fn resolved(&self) -> Fields {
        let address = |url: &str| canonical::<Target>(url);
        let mut fields =
            (self.fields.clone().without_all(&[&RULE[..], &VARIANT, &["url"]].concat()))
                .replacing("expired_url", |url| Some(address(url)))
                .replacing(CARD[2], |url| Some(address(url)))
                .with("url", address(&self.url()));
        for [countries, devices, languages, url] in self.rule_rows() {
            let cells = [
                joined(words(countries).iter().map(|each| canonical::<Country>(each))),
                devices.to_owned(),
                joined(words(languages).iter().map(|each| canonical::<Language>(each))),
                address(&self.utm.add_to(url)),
            ];
            fields = fields.with_row(&RULE, cells);
        }
        for VariantBody { name, url, weight } in self.variants() {
            fields = fields.with_row(&VARIANT, [name, address(&url), weight.to_string()]);
        }
        fields
    }

    fn is_ticked(&self, name: &str) -> bool {
        self.fields.given(name).is_some()
    }

    fn url(&self) -> String {
        self.utm.add_to(self.fields.text("url"))
    }

    fn typed_tags(&self) -> impl Iterator<Item = String> {
        pasted::tags(self.fields.text("tags"))
    }

    /// The tags that the link had are check boxes, since one may hold a comma.
    pub fn shown_tags(&self) -> Vec<(&'a str, bool)> {
        let is_kept = |tag| self.fields.all("tag").any(|kept| kept == tag);
        self.fields.all("shown_tag").map(|tag| (tag, is_kept(tag))).collect()
    }

    fn changed_tags(&self, link: &Link) -> Option<Vec<String>> {
        let shown = self.shown_tags();
        let present = link.labels.tags.iter().map(Tag::to_string);
        let kept = present.clone().filter(|tag| !shown.contains(&(tag, false)));
        let tags: Vec<_> = kept.chain(self.typed_tags()).collect();
        (!present.eq(tags.iter().cloned())).then_some(tags)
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
            // The use case refuses -1, and says what a weight must be.
            weight: if weight.is_empty() {
                DEFAULT_WEIGHT
            } else {
                pasted::whole_number(weight).unwrap_or(-1)
            },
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
