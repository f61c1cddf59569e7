//! The list of domains, and each one's page.

use askama::Template;
use linnet_domain::{BrandedDomain, DomainState, Host, Role};
use linnet_http::Segment;
use linnet_service::{DomainName, NewDomain};
use linnet_wire::DomainEditRequest;

use crate::forms::{Form, domain_form, pasted};
use crate::reply::Done;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::{Fields, PageContext};

#[derive(Template)]
#[template(path = "settings/domains.html")]
struct DomainsPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    domains: Vec<BrandedDomain>,
}

#[derive(Template)]
#[template(path = "settings/domain.html")]
struct DomainPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    domain: &'a BrandedDomain,
    denied: Vec<(&'static str, Host)>,
}

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("workspace", context.workspace());
    list_page(&context, &Form::opened(&context, fields)).await
}

pub async fn claim(context: PageContext) -> Outcome {
    let sent = &context.sent;
    let new = NewDomain {
        name: DomainName {
            host: pasted::host(sent.text("host")),
            workspace: sent.given("workspace"),
            revision: None,
        },
        settings: DomainEditRequest::default(),
        skip_verification: sent.has("skip_verification"),
    };
    match context.service.domains().claim(&context.caller, &new).await {
        Ok(domain) => Ok(see_other(&address(&domain, ""))),
        Err(error) => list_page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn show(Segment(host): Segment, context: PageContext) -> Outcome {
    let domain =
        context.service.domains().own_claim(&context.caller, &name(&context, host)).await?;
    page(&context, &domain, &Form::opened(&context, domain_form::filled(&domain.settings))).await
}

pub async fn save(Segment(host): Segment, context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let name = name(&context, host);
    let domain = service.domains().own_claim(caller, &name).await?;
    let edit = match domain_form::to_edit(sent, &domain.settings, service.policy()) {
        Ok(edit) => edit,
        Err(form) => return page(&context, &domain, &form).await,
    };
    let name = DomainName { revision: Some(domain.revision), ..name };
    match service.domains().change(caller, &name, &edit).await {
        Ok(_) => Done::Saved.then_show(&address(&domain, "")),
        Err(error) => page(&context, &domain, &Form::refused(sent.clone(), error)?).await,
    }
}

async fn list_page(context: &PageContext, form: &Form) -> Outcome {
    context.caller.require_role(Role::Admin, "managing domains")?;
    let domains = context
        .service
        .domains()
        .list(&context.caller, context.chosen_workspace.as_deref())
        .await?;
    form.send(&DomainsPage { context, form, domains })
}

pub(super) async fn page(context: &PageContext, domain: &BrandedDomain, form: &Form) -> Outcome {
    let denied = context.service.domains().denied(&domain.settings).await?;
    form.send(&DomainPage { context, form, domain, denied })
}

pub(super) fn name(context: &PageContext, host: String) -> DomainName {
    DomainName { host, workspace: context.query.given("workspace"), revision: None }
}

/// It names the workspace, since several may claim one host.
pub(super) fn address(domain: &BrandedDomain, rest: &str) -> String {
    format!("/app/domains/{}{rest}?workspace={}", domain.host, domain.workspace)
}

/// Of an action that holds only for the domain as it is now.
pub(super) fn action(domain: &BrandedDomain, rest: &str) -> String {
    format!("{}&revision={}", address(domain, rest), domain.revision)
}
