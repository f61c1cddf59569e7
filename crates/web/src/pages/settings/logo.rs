//! A domain's logo, for the middle of its QR codes.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};
use linnet_domain::{Brand, BrandedDomain};
use linnet_http::qr;
use linnet_service::{DomainName, Result, brand_body};
use linnet_wire::{BrandBody, DomainEditRequest, Patch, QrFormat, QrQuery};

use super::domains;
use crate::forms::Form;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

#[derive(Template)]
#[template(path = "settings/logo.html")]
struct LogoPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    owner: Owner,
}

struct Owner {
    /// `None` for the default domain.
    claim: Option<BrandedDomain>,
    brand: Brand,
    revision: u64,
}

impl LogoPage<'_> {
    fn address(&self, path: &str) -> String {
        self.context.query.only(&["domain", "workspace"]).at(path)
    }

    fn back(&self) -> String {
        self.owner
            .claim
            .as_ref()
            .map_or("/app/domains/default".to_owned(), |claim| domains::address(claim, ""))
    }
}

pub async fn show(context: PageContext) -> Outcome {
    let form = &Form::default();
    form.send(&LogoPage { context: &context, form, owner: owner(&context).await? })
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, attachments, .. } = &context;
    let owner = owner(&context).await?;
    let file = attachments.get("file").map(|file| BASE64_STANDARD.encode(file));
    let logo = if sent.has("remove") { Patch::Clear } else { Patch::Set(file.unwrap_or_default()) };
    let edit = DomainEditRequest {
        brand: Patch::Set(BrandBody { logo, ..brand_body(&owner.brand) }),
        ..DomainEditRequest::default()
    };
    let revision = Some(owner.revision);
    let saved = match &owner.claim {
        None => service.domains().change_default(caller, revision, &edit).await.map(drop),
        Some(claim) => {
            let name = DomainName { revision, ..domains::name(&context, claim.host.to_string()) };
            service.domains().change(caller, &name, &edit).await.map(drop)
        }
    };
    match saved {
        Ok(()) => {
            Done::Saved.then_show(&context.query.only(&["domain", "workspace"]).at(&context.path))
        }
        Err(error) => {
            let form = &Form::refused(Fields::default(), error)?;
            form.send(&LogoPage { context: &context, form, owner })
        }
    }
}

/// A code for the bare domain.
pub async fn sample(context: PageContext) -> Outcome {
    let Owner { claim, brand, .. } = owner(&context).await?;
    let style = context.service.domains().style_of(brand, claim.as_ref(), true).await?;
    let address = claim.map_or(context.service.policy().base_url.to_string(), |claim| {
        format!("https://{}", claim.host)
    });
    let options = QrQuery { format: QrFormat::Png, marker: Some(false), ..QrQuery::default() };
    Ok(qr::of_address(&address, &options, &style)?)
}

async fn owner(context: &PageContext) -> Result<Owner> {
    let PageContext { service, caller, query, .. } = context;
    let Some(host) = query.given("domain") else {
        let domain = service.domains().default_domain(caller).await?;
        return Ok(Owner { claim: None, brand: domain.settings.brand, revision: domain.revision });
    };
    let claim = service.domains().own_claim(caller, &domains::name(context, host)).await?;
    Ok(Owner { brand: claim.settings.brand.clone(), revision: claim.revision, claim: Some(claim) })
}
