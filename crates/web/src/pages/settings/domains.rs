//! The list of domains, and each one's page.

use askama::Template;
use linnet_api::Segment;
use linnet_domain::{BrandedDomain, DomainState, NotFoundTarget, Role, Target};
use linnet_service::{DomainName, NewDomain};
use linnet_wire::{DomainEditRequest, Patch};

use crate::forms::form::Form;
use crate::forms::merge::{self, Part, Stored, canonical};
use crate::forms::pasted;
use crate::reply::done::Done;
use crate::reply::outcome::{Outcome, see_other};
use crate::request::context::PageContext;
use crate::request::fields::Fields;

const PARTS: [Part; 2] = [
    Part { label: "The bare domain", names: &["root_url"] },
    Part { label: "An unknown link", names: &["not_found_url"] },
];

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
    let fields = Fields::default().with("workspace", context.workspace());
    list_page(&context, &Form::opened(&context, fields)).await
}

pub async fn claim(context: PageContext) -> Outcome {
    let sent = &context.sent;
    // People paste a host from the address bar.
    let host = sent.text("host").rsplit("://").next().unwrap_or_default();
    let new = NewDomain {
        name: DomainName {
            host: host.trim_end_matches('/').to_owned(),
            workspace: sent.given("workspace"),
            revision: None,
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
    page(&context, &domain, &Form::opened(&context, filled(&domain)))
}

pub async fn save(Segment(host): Segment, context: PageContext) -> Outcome {
    let (PageContext { service, caller, sent, .. }, name) = (&context, name(&context, host));
    let domain = service.domains().own_claim(caller, &name).await?;
    let stored = Stored { fields: filled(&domain), revision: domain.revision };
    if let Some(form) = pasted::offer_address(sent, &["root_url", "not_found_url"]) {
        return page(&context, &domain, &form);
    }
    let base_url = &service.policy().base_url;
    let typed = (sent.clone().replacing("root_url", |url| Some(canonical::<Target>(url))))
        .replacing("not_found_url", |url| {
            Some(NotFoundTarget::parse(url, base_url).ok()?.0.to_string())
        });
    let changes = match merge::changes(&PARTS, &typed, &stored) {
        Ok(changes) => changes,
        Err(conflicts) => {
            return page(
                &context,
                &domain,
                &Form::conflicted(sent.clone(), conflicts, domain.revision),
            );
        }
    };
    let patch = |name| if changes.has(name) { changes.given(name).into() } else { Patch::Keep };
    let targets =
        DomainEditRequest { root_url: patch("root_url"), not_found_url: patch("not_found_url") };
    let name = DomainName { revision: Some(domain.revision), ..name };
    match service.domains().change(caller, &name, &targets).await {
        Ok(_) => Done::Saved.then_show(&address(&domain, "")),
        Err(error) => page(&context, &domain, &Form::refused(sent.clone(), error)?),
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

pub(super) fn page(context: &PageContext, domain: &BrandedDomain, form: &Form) -> Outcome {
    form.send(&DomainPage { context, form, domain })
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

pub(super) fn filled(domain: &BrandedDomain) -> Fields {
    let fields = (Fields::default().with_all("root_url", &domain.root_url))
        .with_all("not_found_url", domain.not_found_url.as_ref().map(|url| &url.0));
    let seen = merge::seen(&PARTS, &fields);
    fields.with("seen", seen)
}
