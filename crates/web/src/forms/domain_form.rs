//! Between a domain's settings and the form that edits them.

use linnet_domain::{DomainSettings, NotFoundTarget, Target};
use linnet_service::{Policy, brand_body};
use linnet_wire::DomainEditRequest;
use serde_json::Value;

use crate::forms::form::Form;
use crate::forms::merge::{self, Part, canonical};
use crate::forms::pasted;
use crate::request::Fields;
use linnet_wire::Patch;

const BRAND: [&str; 3] = ["brand.name", "brand.color", "brand.help_url"];
const FILES: [&str; 2] = ["apple_app_site_association", "assetlinks"];
const QR: [&str; 2] = ["brand.qr_color", "brand.qr_background"];
const PARTS: [Part; 6] = [
    Part { label: "The bare domain", names: &["root_url"] },
    Part { label: "An unknown link", names: &["not_found_url"] },
    Part { label: "Name, colour and help", names: &BRAND },
    Part { label: "The file for iOS", names: &[FILES[0]] },
    Part { label: "The file for Android", names: &[FILES[1]] },
    Part { label: "The colours of QR codes", names: &QR },
];

pub fn filled(settings: &DomainSettings) -> Fields {
    let fields = as_stored(settings);
    let seen = merge::seen(&PARTS, &fields);
    let indented = |text: &str| Some(format!("{:#}", text.parse::<Value>().ok()?));
    FILES.iter().fold(fields, |fields, name| fields.replacing(name, indented)).with("seen", seen)
}

/// What the person changed, or else the form with what stands in the way.
pub fn to_edit(
    sent: &Fields,
    settings: &DomainSettings,
    policy: &Policy,
) -> Result<DomainEditRequest, Box<Form>> {
    if let Some(form) = pasted::offer_address(sent, &["root_url", "not_found_url", BRAND[2]]) {
        return Err(form.into());
    }
    let not_found = |url: &str| {
        Some(
            NotFoundTarget::parse(url, &policy.base_url, &policy.settings.schemes)
                .ok()?
                .0
                .to_string(),
        )
    };
    let mut typed = sent.clone().replacing("not_found_url", not_found);
    for name in ["root_url", BRAND[2]] {
        typed = typed.replacing(name, |url| Some(canonical::<Target>(url)));
    }
    for name in FILES {
        if let Some(Err(error)) = sent.given(name).map(|text| text.parse::<Value>()) {
            return Err(
                Form::faulted(sent.clone(), name, format!("this is not JSON: {error}")).into()
            );
        }
        typed = typed.replacing(name, |text| Some(canonical::<Value>(text)));
    }
    let changes = merge::changes(&PARTS, &typed, &as_stored(settings))
        .map_err(|conflicts| Form::conflicted(sent.clone(), conflicts))?;

    let text = |name| Patch::when(changes.has(name), changes.given(name));
    let [apple_app_site_association, assetlinks] =
        FILES.map(|name| Patch::when(changes.has(name), changes.text(name).parse().ok()));
    let mut brand = brand_body(&settings.brand);
    if changes.has(BRAND[0]) {
        [brand.name, brand.color, brand.help_url] = BRAND.map(|name| changes.given(name));
    }
    if changes.has(QR[0]) {
        [brand.qr_color, brand.qr_background] = QR.map(|name| changes.given(name).into());
    }
    Ok(DomainEditRequest {
        root_url: text("root_url"),
        not_found_url: text("not_found_url"),
        apple_app_site_association,
        assetlinks,
        brand: Patch::when(changes.has(BRAND[0]) || changes.has(QR[0]), Some(brand)),
    })
}

fn as_stored(settings: &DomainSettings) -> Fields {
    let DomainSettings { root_url, not_found_url, apple_app_site_association, assetlinks, brand } =
        settings;
    (Fields::default().with_all("root_url", root_url))
        .with_all("not_found_url", not_found_url.as_ref().map(|url| &url.0))
        .with_all(BRAND[0], &brand.name)
        .with_all(BRAND[1], &brand.color)
        .with_all(BRAND[2], &brand.help_url)
        .with_all(QR[0], &brand.qr_color)
        .with_all(QR[1], &brand.qr_background)
        .with_all(FILES[0], apple_app_site_association)
        .with_all(FILES[1], assetlinks)
}
