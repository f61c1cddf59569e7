//! Putting a domain into use, and taking it out.

use axum::Extension;
use linnet_domain::{BrandedDomain, DomainState};
use linnet_http::Segment;
use linnet_service::{Dns, DomainName, ErrorKind, Result, ServiceError};

use super::domains::{action, address, name, page};
use crate::forms::{Form, domain_form};
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome};
use crate::request::PageContext;

pub async fn verify(
    Segment(host): Segment,
    Extension(dns): Extension<Dns>,
    context: PageContext,
) -> Outcome {
    let (domain, shown) = read(&context, host).await?;
    match context.service.domains().verify(&context.caller, dns, &shown).await {
        Err(error) if error.kind() == ErrorKind::Changed && domain.state == DomainState::Active => {
            Done::Verified.then_show(&address(&domain, ""))
        }
        Ok(_) => Done::Verified.then_show(&address(&domain, "")),
        Err(error) => refuse(&context, &domain, error).await,
    }
}

pub async fn ask_to_retire(Segment(host): Segment, context: PageContext) -> Outcome {
    let (domain, _) = read(&context, host).await?;
    let (verb, consequence) = match domain.state {
        DomainState::Pending => ("Remove", "It was never verified, so no link uses it."),
        DomainState::Active | DomainState::Retired => (
            "Retire",
            "Every link on it stops working within a minute. The domain stays with your \
             workspace, and verifying it again brings the links back.",
        ),
    };
    question(&domain, verb, "/retire", consequence).ask(&context)
}

pub async fn retire(Segment(host): Segment, context: PageContext) -> Outcome {
    let (domain, shown) = read(&context, host).await?;
    match context.service.domains().retire(&context.caller, &shown).await {
        Ok(()) => Done::Retired.then_show("/app/domains"),
        Err(error) => refuse(&context, &domain, error).await,
    }
}

pub async fn ask_to_release(Segment(host): Segment, context: PageContext) -> Outcome {
    context.caller.require_root("releasing a domain")?;
    let (domain, _) = read(&context, host).await?;
    let consequence = "This undoes adding it by mistake: links may lead to it again, and any \
                       workspace may add it. It works only if the domain never had a link.";
    question(&domain, "Release", "/release", consequence).ask(&context)
}

pub async fn release(Segment(host): Segment, context: PageContext) -> Outcome {
    context.caller.require_root("releasing a domain")?;
    let (domain, shown) = read(&context, host).await?;
    match context.service.domains().release(&context.caller, &shown).await {
        Ok(()) => Done::Released.then_show("/app/domains"),
        Err(error) => refuse(&context, &domain, error).await,
    }
}

/// The domain as it is, and its name with the revision that the person's page showed.
async fn read(context: &PageContext, host: String) -> Result<(BrandedDomain, DomainName)> {
    let name = name(context, host);
    let domain = context.service.domains().own_claim(&context.caller, &name).await?;
    Ok((domain, DomainName { revision: context.query.text("revision").parse().ok(), ..name }))
}

async fn refuse(context: &PageContext, domain: &BrandedDomain, error: ServiceError) -> Outcome {
    match error.kind() {
        ErrorKind::Changed => Done::DomainChanged.then_show(&address(domain, "")),
        _ => {
            page(context, domain, &Form::refused(domain_form::filled(&domain.settings), error)?)
                .await
        }
    }
}

fn question(domain: &BrandedDomain, verb: &'static str, rest: &str, consequence: &str) -> Question {
    Question {
        verb,
        kind: "domain",
        subject: domain.host.to_string(),
        consequence: consequence.to_owned(),
        action: action(domain, rest),
        cancel: address(domain, ""),
    }
}
