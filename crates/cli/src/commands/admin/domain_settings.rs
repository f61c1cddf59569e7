//! The flags that change what a domain does besides redirecting its links, and how that is shown.

use std::path::Path;

use anyhow::{Context as _, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs_io::DecodeReaderBytes;
use linnet_wire::{AnyDomainReply, BrandBody, DomainEditRequest, DomainSettingsReply, Patch};
use serde_json::Value;

use crate::client::Call;
use crate::commands::json_argument::JsonArgument;
use crate::context::Context;
use crate::input::Input;
use crate::output::{Table, or_blank};

#[derive(clap::Args)]
pub struct Targets {
    /// Where visitors go when they open the domain with no code; "" removes it
    #[arg(long, value_name = "URL")]
    root_url: Option<String>,
    /// Where visitors go when a code has no link. {code} in it is filled in; "" removes it
    #[arg(long, value_name = "URL")]
    not_found_url: Option<String>,
}

#[derive(clap::Args)]
pub struct Settings {
    #[command(flatten)]
    targets: Targets,
    /// For visitors' pages: {"name": "...", "color": "#1d4ed8", "help_url": "..."}, and for QR codes "qr_color" and "qr_background"; null removes it
    #[arg(long, value_name = "JSON")]
    brand: Option<JsonArgument<Option<BrandBody>>>,
    /// A PNG or JPEG picture for the middle of QR codes; "" removes it
    #[arg(long, value_name = "FILE")]
    logo: Option<String>,
    /// The file that lets an iOS app open the domain's links; "" removes it
    #[arg(long, value_name = "FILE")]
    apple_app_site_association: Option<String>,
    /// The same for Android
    #[arg(long, value_name = "FILE")]
    assetlinks: Option<String>,
}

impl Settings {
    /// `read` is a call that answers with the domain. A logo alone leaves the rest of its brand as it is.
    pub async fn into_request(self, read: Call) -> Result<DomainEditRequest> {
        let logo = patch(self.logo).try_map(|name| {
            std::fs::read(name)
                .map(|file| BASE64_STANDARD.encode(file))
                .with_context(|| format!("cannot read {name}"))
        })?;
        let brand = match self.brand {
            given if logo.is_keep() => given.map_or(Patch::Keep, |brand| brand.0.into()),
            Some(JsonArgument(given)) => {
                Patch::Set(BrandBody { logo, ..given.unwrap_or_default() })
            }
            None => {
                let domain = read.in_workspace().json().await?;
                Patch::Set(BrandBody { logo, ..parts(&domain).1.brand.clone().unwrap_or_default() })
            }
        };
        let file = |name| patch(name).try_map(|name| read_json(Path::new(name)));
        Ok(DomainEditRequest {
            brand,
            apple_app_site_association: file(self.apple_app_site_association)?,
            assetlinks: file(self.assetlinks)?,
            ..self.targets.into()
        })
    }
}

impl From<Targets> for DomainEditRequest {
    fn from(Targets { root_url, not_found_url }: Targets) -> Self {
        Self { root_url: patch(root_url), not_found_url: patch(not_found_url), ..Self::default() }
    }
}

/// `call` is one that answers with a domain.
pub async fn show(context: &Context, call: Call) -> Result<()> {
    let domain: AnyDomainReply = call.in_workspace().json().await?;
    let (host, settings) = parts(&domain);
    let DomainSettingsReply {
        root_url,
        not_found_url,
        apple_app_site_association,
        assetlinks,
        brand,
        denied,
    } = settings;
    let BrandBody { name, color, help_url, logo, qr_color, qr_background } =
        brand.clone().unwrap_or_default();
    let is_served = |file: &Option<Value>| or_blank(file.as_ref().map(|_| "served"));
    let rows = [
        ("Domain", host.clone()),
        ("Root URL", or_blank(root_url.as_ref())),
        ("Not-found URL", or_blank(not_found_url.as_ref())),
        ("Name", or_blank(name)),
        ("Colour", or_blank(color)),
        ("Help URL", or_blank(help_url)),
        ("Logo", or_blank(logo.value().map(|_| "set"))),
        ("QR colour", or_blank(qr_color.value())),
        ("QR background", or_blank(qr_background.value())),
        ("iOS file", is_served(apple_app_site_association)),
        ("Android file", is_served(assetlinks)),
        ("Unused, as denied", denied.join(", ")),
    ];
    context.show(&domain, || {
        let mut table = Table::new();
        for (label, value) in rows.iter().filter(|(_, value)| !value.is_empty()) {
            table.row([label, value.as_str()])?;
        }
        table.finish()
    })
}

fn parts(domain: &AnyDomainReply) -> (&String, &DomainSettingsReply) {
    match domain {
        AnyDomainReply::Branded(domain) => (&domain.host, &domain.settings),
        AnyDomainReply::Default(domain) => (&domain.host, &domain.settings),
    }
}

fn patch(text: Option<String>) -> Patch<String> {
    text.map_or(Patch::Keep, |text| Some(text).filter(|text| !text.is_empty()).into())
}

fn read_json(file: &Path) -> Result<Value> {
    let Input { name, source, .. } = Input::open(file)?;
    serde_json::from_reader(DecodeReaderBytes::new(source))
        .with_context(|| format!("{name} is not JSON"))
}
