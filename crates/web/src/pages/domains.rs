use askama::Template;
use axum::Extension;
use linnet_api::Segment;
use linnet_domain::{BrandedDomain, DomainState, Role};
use linnet_service::{Dns, DomainName, DomainTargets, NewDomain, Patch};

use super::confirm::Confirm;
use crate::fields::Fields;
use crate::form::Form;
use crate::outcome::{Done, Outcome, render, see_other};
use crate::visit::Visit;

#[derive(Template)]
#[template(path = "settings/domains.html")]
struct DomainsPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    domains: Vec<BrandedDomain>,
}

#[derive(Template)]
#[template(path = "settings/domain.html")]
struct DomainPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    domain: &'a BrandedDomain,
}

pub async fn list(visit: Visit) -> Outcome {
    list_page(&visit, &Form::of(Fields::default().with("workspace", visit.workspace()))).await
}

pub async fn claim(visit: Visit) -> Outcome {
    let sent = &visit.sent;
    // People paste a host from the address bar.
    let host = sent.text("host").rsplit("://").next().unwrap_or_default();
    let new = NewDomain {
        name: DomainName {
            host: host.trim_end_matches('/').to_owned(),
            workspace: sent.given("workspace"),
        },
        targets: DomainTargets { root_url: Patch::Keep, not_found_url: Patch::Keep },
        skip_verification: sent.has("skip_verification"),
    };
    match visit.service.claim_domain(&visit.caller, &new).await {
        Ok(domain) => Ok(see_other(&address(&domain, ""))),
        Err(error) => list_page(&visit, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn show(Segment(host): Segment, visit: Visit) -> Outcome {
    let domain = visit.service.own_claim(&visit.caller, &name(&visit, host)).await?;
    page(&visit, &domain, &Form::of(targets_of(&domain)))
}

pub async fn save(Segment(host): Segment, visit: Visit) -> Outcome {
    let (Visit { service, caller, sent, .. }, name) = (&visit, name(&visit, host));
    let domain = service.own_claim(caller, &name).await?;
    let targets = DomainTargets {
        root_url: sent.given("root_url").into(),
        not_found_url: sent.given("not_found_url").into(),
    };
    match service.change_domain(caller, &name, &targets).await {
        Ok(_) => Done::SAVED.then_show(&address(&domain, "")),
        Err(error) => page(&visit, &domain, &Form::refused(sent.clone(), error)?),
    }
}

pub async fn verify(
    Segment(host): Segment,
    Extension(dns): Extension<Dns>,
    visit: Visit,
) -> Outcome {
    let name = name(&visit, host);
    let domain = visit.service.own_claim(&visit.caller, &name).await?;
    match visit.service.verify_domain(&visit.caller, dns, &name).await {
        Ok(_) => Done::VERIFIED.then_show(&address(&domain, "")),
        Err(error) => page(&visit, &domain, &Form::refused(targets_of(&domain), error)?),
    }
}

pub async fn ask_to_retire(Segment(host): Segment, visit: Visit) -> Outcome {
    let domain = visit.service.own_claim(&visit.caller, &name(&visit, host)).await?;
    let (verb, consequence) = match domain.state {
        DomainState::Pending => ("Remove", "It was never verified, so no link uses it."),
        _ => (
            "Retire",
            "Every link on it stops working within a minute. The domain stays with your \
             workspace, and verifying it again brings the links back.",
        ),
    };
    let (subject, cancel) = (domain.host.as_str(), &address(&domain, ""));
    render(&Confirm { visit: &visit, verb, kind: "domain", subject, consequence, cancel })
}

pub async fn retire(Segment(host): Segment, visit: Visit) -> Outcome {
    visit.service.retire_domain(&visit.caller, &name(&visit, host)).await?;
    Done::RETIRED.then_show("/app/domains")
}

async fn list_page(visit: &Visit, form: &Form) -> Outcome {
    visit.caller.require_role(Role::Admin, "managing domains")?;
    let domains =
        visit.service.list_domains(&visit.caller, visit.chosen_workspace.as_deref()).await?;
    form.send(&DomainsPage { visit, form, domains })
}

fn page(visit: &Visit, domain: &BrandedDomain, form: &Form) -> Outcome {
    form.send(&DomainPage { visit, form, domain })
}

fn name(visit: &Visit, host: String) -> DomainName {
    DomainName { host, workspace: visit.query.given("workspace") }
}

/// It names the workspace, since several may claim one host.
fn address(domain: &BrandedDomain, rest: &str) -> String {
    format!("/app/domains/{}{rest}?workspace={}", domain.host, domain.workspace)
}

fn targets_of(domain: &BrandedDomain) -> Fields {
    (Fields::default().with_all("root_url", &domain.root_url))
        .with_all("not_found_url", domain.not_found_url.as_ref().map(|url| &url.0))
}
