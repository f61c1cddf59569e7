//! Stopping or archiving a link, undoing that, and ending its test.

use askama::Template;
use linnet_domain::{Link, Role};
use linnet_service::ErrorKind;
use linnet_wire::{LinkPatch, Patch};

use crate::forms::Form;
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, LinkPath, PageContext};

#[derive(Template)]
#[template(path = "links/enable.html")]
struct PasswordPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    path: &'a LinkPath,
}

pub async fn ask_to_disable(path: LinkPath, context: PageContext) -> Outcome {
    let consequence = if path.token.is_some() {
        "Within a minute, visitors see a notice in its place, wherever it is shared or printed. \
         Only the people who run this service can enable it again."
    } else {
        "Within a minute, visitors see a notice in its place, wherever it is shared or printed. \
         Its statistics stay, and you can enable it again."
    };
    let link =
        context.service.links().stoppable(&context.caller, &path.name, "disabling a link").await?;
    ask(&context, &path, &link, "Disable", consequence)
}

pub async fn disable(path: LinkPath, context: PageContext) -> Outcome {
    context.service.links().disable(&context.caller, &path.name).await?;
    Done::Disabled.then_show(&path.page())
}

pub async fn ask_to_erase(path: LinkPath, context: PageContext) -> Outcome {
    let consequence = "Its destinations, title, tags, metadata and history are wiped, and it never works \
                       again. Nobody else can take its name. This cannot be undone.";
    let link = context.service.links().erasable(&context.caller, &path.name).await?;
    ask(&context, &path, &link, "Erase", consequence)
}

pub async fn erase(path: LinkPath, context: PageContext) -> Outcome {
    context.service.links().erase(&context.caller, &path.name).await?;
    Done::Erased.then_show(&path.page())
}

pub async fn ask_for_winner(path: LinkPath, context: PageContext) -> Outcome {
    let variant = context.query.text("variant");
    let (_, target) = context.service.links().winner(&context.caller, &path.name, variant).await?;
    let question = Question {
        verb: "Choose",
        kind: "winner",
        subject: variant.to_owned(),
        consequence: format!(
            "The test ends, and its visitors all go to {target}. Its results stay."
        ),
        action: context.address.clone(),
        cancel: path.page(),
    };
    question.ask(&context)
}

pub async fn choose_winner(path: LinkPath, context: PageContext) -> Outcome {
    let variant = context.query.text("variant");
    context.service.links().choose_winner(&context.caller, &path.name, variant).await?;
    Done::WinnerChosen.then_show(&path.page())
}

/// For the password's form, when it is shown again after a sign-in.
pub async fn ask_to_enable(path: LinkPath, context: PageContext) -> Outcome {
    context.service.links().reachable(&context.caller, &path.name).await?;
    context.caller.require_role(Role::Write, "editing a link")?;
    let form = Form::opened(&context, Fields::default());
    form.send(&PasswordPage { context: &context, form: &form, path: &path })
}

/// A link that lost its password in an import gets a form that asks for one.
pub async fn enable(path: LinkPath, context: PageContext) -> Outcome {
    let sent = &context.sent;
    let password = match sent.given("password") {
        None if !sent.has("remove_password") => Patch::Keep,
        new => new.into(),
    };
    let edit = LinkPatch { disabled: Some(false), password, ..LinkPatch::default() };
    let form = match context.service.links().edit(&context.caller, &path.name, &edit).await {
        Ok(_) => return Done::Enabled.then_show(&path.page()),
        Err(error) => match error.kind() {
            ErrorKind::PasswordNeeded if sent.has("password") => {
                Form::faulted(sent.clone(), "password", "enter one, or choose to do without")
            }
            ErrorKind::PasswordNeeded => Form::default(),
            ErrorKind::InvalidField => Form::refused(sent.clone(), error)?,
            _ => return Err(error.into()),
        },
    };
    form.send(&PasswordPage { context: &context, form: &form, path: &path })
}

pub async fn archive(path: LinkPath, context: PageContext) -> Outcome {
    let edit = LinkPatch { archived: Some(true), ..LinkPatch::default() };
    switch(&context, &path, edit, Done::Archived).await
}

pub async fn unarchive(path: LinkPath, context: PageContext) -> Outcome {
    let edit = LinkPatch { archived: Some(false), ..LinkPatch::default() };
    switch(&context, &path, edit, Done::Unarchived).await
}

pub async fn block(path: LinkPath, context: PageContext) -> Outcome {
    let edit = LinkPatch { blocked: Some(true), ..LinkPatch::default() };
    switch(&context, &path, edit, Done::Blocked).await
}

pub async fn unblock(path: LinkPath, context: PageContext) -> Outcome {
    let edit = LinkPatch { blocked: Some(false), ..LinkPatch::default() };
    switch(&context, &path, edit, Done::Unblocked).await
}

async fn switch(context: &PageContext, path: &LinkPath, edit: LinkPatch, done: Done) -> Outcome {
    context.service.links().edit(&context.caller, &path.name, &edit).await?;
    done.then_show(&path.page())
}

fn ask(
    context: &PageContext,
    path: &LinkPath,
    link: &Link,
    verb: &'static str,
    consequence: &str,
) -> Outcome {
    let question = Question {
        verb,
        kind: "link",
        subject: context.short_name(&link.key),
        consequence: consequence.to_owned(),
        action: context.address.clone(),
        cancel: path.page(),
    };
    question.ask(context)
}
