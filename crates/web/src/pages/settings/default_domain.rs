//! The default domain's settings, which are root's.

use askama::Template;

use crate::forms::{Form, domain_form};
use crate::reply::{Done, Outcome};
use crate::request::PageContext;

#[derive(Template)]
#[template(path = "settings/default_domain.html")]
struct DefaultDomainPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
}

pub async fn show(context: PageContext) -> Outcome {
    let domain = context.service.domains().default_domain(&context.caller).await?;
    page(&context, &Form::opened(&context, domain_form::filled(&domain.settings)))
}

pub async fn save(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let domain = service.domains().default_domain(caller).await?;
    let edit = match domain_form::to_edit(sent, &domain.settings, service.policy()) {
        Ok(edit) => edit,
        Err(form) => return page(&context, &form),
    };
    match service.domains().change_default(caller, Some(domain.revision), &edit).await {
        Ok(_) => Done::Saved.then_show(&context.path),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?),
    }
}

fn page(context: &PageContext, form: &Form) -> Outcome {
    form.send(&DefaultDomainPage { context, form })
}
