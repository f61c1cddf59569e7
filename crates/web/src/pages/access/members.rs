use askama::Template;
use linnet_domain::{Actor, Member, Role, Standing};
use linnet_service::{Cascade, MemberChange, MemberDetails, Result};

use super::fallout;
use crate::forms::Form;
use crate::pager::Pager;
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

const LIST: &str = "/app/members";

#[derive(Template)]
#[template(path = "access/members.html")]
struct MembersPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    members: Vec<MemberDetails>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("email", "").with("role", Role::Write);
    page(&context, &Form::opened(&context, fields)).await
}

/// The form that adds someone changes no member. A row's form asks before it lowers a role.
pub async fn set(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let set = async |cascade| {
        let workspace = Some(context.named_workspace());
        service
            .access()
            .set_member(caller, workspace, sent.text("email"), sent.text("role"), cascade)
            .await
    };
    let planned = match set(Cascade::DRY_RUN).await {
        Ok(planned) => planned,
        Err(error) => return page(&context, &Form::refused(sent.clone(), error)?).await,
    };
    let role = planned.details.role;
    match planned.previous_role {
        Some(previous) if previous != role && sent.has("adding") => {
            let complaint = format!(
                "they are a member already, with the {previous} role; change that in the list below"
            );
            return page(&context, &Form::faulted(sent.clone(), "email", complaint)).await;
        }
        Some(previous) if previous > role && !fallout::is_confirmed(sent) => {
            return ask_to_demote(&context, previous, planned).await;
        }
        _ => {}
    }
    match set(fallout::cascade(sent)).await {
        // An admin who has given up that role can no longer see the list.
        Ok(change) if role < Role::Admin && is_self(&context, &change.details.member) => {
            Done::MemberSaved.then_show("/app/links")
        }
        Ok(_) => Done::MemberSaved.then_show(LIST),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

async fn ask_to_demote(context: &PageContext, previous: Role, planned: MemberChange) -> Outcome {
    let MemberDetails { member, role, .. } = &planned.details;
    let question = Question {
        verb: "Demote",
        kind: "member",
        subject: member.email.to_string(),
        consequence: format!(
            "Their role goes from {previous} to {role} at once.{}",
            only_admin_note(context, member).await?
        ),
        action: LIST.to_owned(),
        cancel: LIST.to_owned(),
    };
    let kept = context.sent.only(&["email", "role", "workspace"]);
    fallout::ask(context, question, planned.fallout, true, kept)
}

pub async fn ask_to_remove(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, .. } = &context;
    let member = service
        .access()
        .find_member(caller, Some(context.named_workspace()), query.text("email"))
        .await?;
    let consequence = if is_self(&context, &member) {
        "This is you. You lose this workspace at once, and only another admin can let you back in."
    } else {
        "They lose this workspace at once, even if a grant covers them. Their links keep working."
    };
    let question = Question {
        verb: "Remove",
        kind: "member",
        subject: member.email.to_string(),
        consequence: format!("{consequence}{}", only_admin_note(&context, &member).await?),
        action: removal_address(&member),
        cancel: LIST.to_owned(),
    };
    let workspace = Some(member.workspace.as_str());
    let planned =
        service.access().remove_member(caller, workspace, query.text("email"), Cascade::DRY_RUN);
    fallout::ask(&context, question, planned.await?, true, Fields::default())
}

pub async fn remove(context: PageContext) -> Outcome {
    let PageContext { service, caller, query, sent, .. } = &context;
    let workspace = Some(context.named_workspace());
    let email = query.text("email");
    let member = service.access().find_member(caller, workspace, email).await?;
    service.access().remove_member(caller, workspace, email, fallout::cascade(sent)).await?;
    Done::MemberRemoved.then_show(if is_self(&context, &member) { "/app/links" } else { LIST })
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let read = async |cursor: Option<String>| {
        let workspace = Some(context.named_workspace());
        context.service.access().list_members(&context.caller, workspace, cursor.as_deref()).await
    };
    let (members, pager) =
        Pager::read(context, LIST, &context.query.only(&["workspace"]), read).await?;
    form.send(&MembersPage { context, form, members, pager })
}

async fn only_admin_note(context: &PageContext, member: &Member) -> Result<&'static str> {
    let is_only = context.service.access().is_only_admin(&context.caller, member).await?;
    Ok(if is_only {
        " They are the only admin, so it will take an admin key or root to make another."
    } else {
        ""
    })
}

fn is_self(context: &PageContext, member: &Member) -> bool {
    context.caller.actor() == Some(Actor::from(&member.email))
}

fn removal_address(member: &Member) -> String {
    Fields::default()
        .with("email", &member.email)
        .with("workspace", &member.workspace)
        .at("/app/members/remove")
}
