//! The short link and QR code that the link form shows while an alias is being typed.

use askama::Template;
use linnet_domain::LinkKey;
use linnet_http::qr;
use linnet_service::{QrStyle, Result};
use linnet_wire::QrQuery;

use crate::forms::Form;
use crate::reply::{Outcome, render};
use crate::request::{Fields, PageContext};

/// A part of the form's page, which its script puts in place.
#[derive(Template)]
#[template(path = "links/form/preview.html")]
struct Preview<'a> {
    context: &'a PageContext,
    /// The link that the alias would name, or why it cannot be had.
    link: Result<LinkKey, String>,
}

pub async fn show(context: PageContext) -> Outcome {
    let link = match try_alias(&context).await {
        Ok(link) => Ok(link),
        Err(error) => {
            let form = Form::refused(Fields::default(), error)?;
            Err(form.general_error().unwrap_or_default().to_owned())
        }
    };
    render(&Preview { context: &context, link })
}

pub async fn qr_code(context: PageContext) -> Outcome {
    let short_url = context.service.policy().base_url.short_url(&try_alias(&context).await?);
    Ok(qr::of_address(&short_url, &QrQuery::default(), &QrStyle::default())?)
}

async fn try_alias(context: &PageContext) -> Result<LinkKey> {
    let PageContext { service, caller, query, .. } = context;
    let workspace = query.given("workspace");
    let domain = query.given("domain");
    service.links().try_alias(caller, workspace, domain, query.text("alias").to_owned()).await
}
