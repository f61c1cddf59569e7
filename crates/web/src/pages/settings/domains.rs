use askama::Template;
use axum::Extension;
use linnet_api::Segment;
use linnet_domain::{BrandedDomain, DomainState, Role};
use linnet_service::{Dns, DomainName, NewDomain};
use linnet_wire::{DomainEditRequest, Patch};

use crate::forms::form::Form;
use crate::pages::confirm::Confirm;
use crate::reply::done::Done;
use crate::reply::outcome::{Outcome, render, see_other};
use crate::request::context::PageContext;
use crate::request::fields::Fields;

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
}

pub async fn list(context: PageContext) -> Outcome {
    list_page(&context, &Form::of(Fields::default().with("workspace", context.workspace()))).await
}

pub async fn claim(context: PageContext) -> Outcome {
    let sent = &context.sent;
    // People paste a host from the address bar.
    let host = sent.text("host").rsplit("://").next().unwrap_or_default();
    let new = NewDomain {
        name: DomainName {
            host: host.trim_end_matches('/').to_owned(),
            workspace: sent.given("workspace"),
        },
        targets: DomainEditRequest { root_url: Patch::Keep, not_found_url: Patch::Keep },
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
    page(&context, &domain, &Form::of(targets_of(&domain)))
}

pub async fn save(Segment(host): Segment, context: PageContext) -> Outcome {
    let (PageContext { service, caller, sent, .. }, name) = (&context, name(&context, host));
    let domain = service.domains().own_claim(caller, &name).await?;
    let targets = DomainEditRequest {
        root_url: sent.given("root_url").into(),
        not_found_url: sent.given("not_found_url").into(),
    };
    match service.domains().change(caller, &name, &targets).await {
        Ok(_) => Done::Saved.then_show(&address(&domain, "")),
        Err(error) => page(&context, &domain, &Form::refused(sent.clone(), error)?),
    }
}

pub async fn verify(
    Segment(host): Segment,
    Extension(dns): Extension<Dns>,
    context: PageContext,
) -> Outcome {
    let name = name(&context, host);
    let domain = context.service.domains().own_claim(&context.caller, &name).await?;
    match context.service.domains().verify(&context.caller, dns, &name).await {
        Ok(_) => Done::Verified.then_show(&address(&domain, "")),
        Err(error) => page(&context, &domain, &Form::refused(targets_of(&domain), error)?),
    }
}

pub async fn ask_to_retire(Segment(host): Segment, context: PageContext) -> Outcome {
    let domain =
        context.service.domains().own_claim(&context.caller, &name(&context, host)).await?;
    let (verb, consequence) = match domain.state {
        DomainState::Pending => ("Remove", "It was never verified, so no link uses it."),
        _ => (
            "Retire",
            "Every link on it stops working within a minute. The domain stays with your \
             workspace, and verifying it again brings the links back.",
        ),
    };
    let (subject, cancel) = (domain.host.as_str(), &address(&domain, ""));
    render(&Confirm { context: &context, verb, kind: "domain", subject, consequence, cancel })
}

pub async fn retire(Segment(host): Segment, context: PageContext) -> Outcome {
    context.service.domains().retire(&context.caller, &name(&context, host)).await?;
    Done::Retired.then_show("/app/domains")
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

fn page(context: &PageContext, domain: &BrandedDomain, form: &Form) -> Outcome {
    form.send(&DomainPage { context, form, domain })
}

fn name(context: &PageContext, host: String) -> DomainName {
    DomainName { host, workspace: context.query.given("workspace") }
}

/// It names the workspace, since several may claim one host.
fn address(domain: &BrandedDomain, rest: &str) -> String {
    format!("/app/domains/{}{rest}?workspace={}", domain.host, domain.workspace)
}

fn targets_of(domain: &BrandedDomain) -> Fields {
    (Fields::default().with_all("root_url", &domain.root_url))
        .with_all("not_found_url", domain.not_found_url.as_ref().map(|url| &url.0))
}
