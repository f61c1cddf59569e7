//! The default domain's settings, which are root's.

use askama::Template;
use linnet_domain::{DomainSettings, Host};

use crate::forms::{Form, domain_form};
use crate::reply::{Done, Outcome};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "settings/default_domain.html")]
struct DefaultDomainPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    denied: Vec<(&'static str, Host)>,
}

pub async fn show(context: PageContext) -> Outcome {
    let domain = context.service.domains().default_domain(&context.caller).await?;
    let form = Form::opened(&context, domain_form::filled(&domain.settings));
    page(&context, &domain.settings, &form).await
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let domain = service.domains().default_domain(caller).await?;
    let edit = match domain_form::to_edit(sent, &domain.settings, service.policy()) {
        Ok(edit) => edit,
        Err(form) => return page(&context, &domain.settings, &form).await,
    };
    match service.domains().change_default(caller, Some(domain.revision), &edit).await {
        Ok(_) => Done::Saved.then_show(&context.path),
        Err(error) => page(&context, &domain.settings, &Form::refused(sent.clone(), error)?).await,
    }
}

async fn page(context: &PageContext, settings: &DomainSettings, form: &Form) -> Outcome {
    let denied = context.service.domains().denied(settings).await?;
    form.send(&DefaultDomainPage { context, form, denied })
}
