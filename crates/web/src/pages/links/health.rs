//! Checking a link now, and giving a broken one a new address.

use askama::Template;
use linnet_domain::{HealthStatus, Role, Target};
use linnet_service::{ErrorKind, LinkDetails, ServiceError};
use linnet_wire::{LinkPatch, LinkReply, Patch};

use crate::forms::{Form, complaint::Complaint};
use crate::reply::{Done, Outcome};
use crate::request::{Fields, LinkPath, PageContext};

/// Shown only if the address from the list was refused.
#[derive(Template)]
#[template(path = "links/mend.html")]
struct MendPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    path: &'a LinkPath,
}

pub async fn check(path: LinkPath, context: PageContext) -> Outcome {
    let details = context.service.checks().check_now(&context.caller, &path.name).await?;
    verdict(&details).then_show(&way_back(&context, &path))
}

/// For the form, when it is shown again after a sign-in.
pub async fn ask_to_mend(path: LinkPath, context: PageContext) -> Outcome {
    let details = context.service.links().details(&context.caller, &path.name).await?;
    context.caller.require_role(Role::Write, "editing a link")?;
    let old = details.broken_target().map_or(&details.link.routing.target, |(target, _)| target);
    let form = &Form::opened(&context, Fields::default().with("old", old));
    form.send(&MendPage { context: &context, form, path: &path })
}

/// The new address takes the old one's place wherever the link has it.
pub async fn mend(path: LinkPath, context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let details = service.links().details(caller, &path.name).await?;
    caller.require_role(Role::Write, "editing a link")?;
    let revision = Some(details.link.revision);
    let edit = replacing(details.into(), sent.text("old"), sent.text("url"));
    if edit == LinkPatch::default() {
        return Err(ServiceError::changed("the link").into());
    }
    if let Err(error) = service.links().edit_revision(caller, &path.name, revision, &edit).await {
        if !matches!(error.kind(), ErrorKind::InvalidUrl | ErrorKind::HostDenied) {
            return Err(error.into());
        }
        let form = &Form::faulted(sent.clone(), "url", Complaint::about(&error).message);
        return form.send(&MendPage { context: &context, form, path: &path });
    }
    let checked =
        ErrorKind::NotChecked.to_none(service.checks().check_now(caller, &path.name).await)?;
    checked.as_ref().map_or(Done::Saved, verdict).then_show(&way_back(&context, &path))
}

/// Of the page that moves all links from a target's host.
pub fn host_replacement(target: &Target) -> String {
    let action = Fields::default().with("action", "replace_host").with("which", "matching");
    action.with_all("replace_host.from", target.host()).at("/app/bulk")
}

fn replacing(mut link: LinkReply, old: &str, new: &str) -> LinkPatch {
    let replace = |url: &mut String| {
        let is_old = url == old;
        if is_old {
            new.clone_into(url);
        }
        is_old
    };
    let in_rules = link.rules.iter_mut().fold(false, |found, rule| replace(&mut rule.url) | found);
    let in_variants =
        link.variants.iter_mut().fold(false, |found, variant| replace(&mut variant.url) | found);
    let changed = |url: Option<String>| url.filter(|url| url == old).map(|_| new.to_owned());
    LinkPatch {
        url: changed(link.url),
        rules: in_rules.then_some(link.rules),
        variants: in_variants.then_some(link.variants),
        expired_url: changed(link.expired_url).map_or(Patch::Keep, Patch::Set),
        ..LinkPatch::default()
    }
}

fn verdict(details: &LinkDetails) -> Done {
    match details.health.as_ref().map(|health| health.status) {
        Some(HealthStatus::Ok) => Done::Works,
        Some(HealthStatus::Broken) => Done::Broken,
        Some(HealthStatus::Unknown) | None => Done::Unclear,
    }
}

fn way_back(context: &PageContext, path: &LinkPath) -> String {
    let list = context.sent.all("list").next().map(|query| Fields::parse(query.as_bytes()));
    list.map_or_else(|| path.page(), |query| super::criteria::of(&query).at("/app/links"))
}
