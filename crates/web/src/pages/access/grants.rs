//! Roles for whole mail domains and groups.

use askama::Template;
use linnet_domain::{Grant, Grantee, Role};
use linnet_service::{Cascade, ErrorKind, Fallout};
use linnet_wire::{GrantQuery, GrantRequest};

use super::fallout;
use crate::forms::Form;
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome};
use crate::request::{Fields, PageContext};

const LIST: &str = "/app/members/grants";

#[derive(Template)]
#[template(path = "access/grants.html")]
struct GrantsPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    grants: Vec<Grant>,
}

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("name", "").with("role", Role::Read);
    page(&context, &Form::opened(&context, fields)).await
}

/// The form that adds names a `kind`. A button that takes a grant back is named for its kind.
pub async fn submit(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let workspace = context.named_workspace();
    if !sent.has("kind") {
        return take_back(&context).await;
    }
    let name = |kind| (sent.text("kind") == kind).then(|| sent.text("name").to_owned());
    let request = GrantRequest {
        domain: name("domain"),
        group: name("group"),
        role: sent.text("role").to_owned(),
    };
    let set = async |cascade| {
        service.access().set_grant(caller, Some(workspace), &request, cascade).await
    };
    if !fallout::is_confirmed(sent)
        && let Ok((_, planned)) = set(Cascade::DRY_RUN).await
        && !planned.is_empty()
    {
        return ask(&context, "Lower", sent.text("name"), planned);
    }
    let form = match set(fallout::cascade(sent)).await {
        Ok(_) => return Done::Saved.then_show(LIST),
        Err(error) => match (error.kind(), error.field()) {
            (_, Some("domain")) => {
                Form::faulted(sent.clone(), "name", "enter what follows the @, such as example.com")
            }
            (ErrorKind::InvalidHost | ErrorKind::InvalidText, _) => {
                Form::refused(sent.clone(), error.about("name"))?
            }
            _ => Form::refused(sent.clone(), error)?,
        },
    };
    page(&context, &form).await
}

async fn take_back(context: &PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = context;
    let remove = async |Cascade { is_on, dry_run }| {
        let query = GrantQuery {
            workspace: Some(context.named_workspace().to_owned()),
            domain: sent.given("domain"),
            group: sent.given("group"),
            cascade: Some(is_on),
            dry_run: Some(dry_run),
        };
        service.access().remove_grant(caller, &query).await
    };
    let planned = remove(Cascade::DRY_RUN).await?;
    if !(planned.is_empty() || fallout::is_confirmed(sent)) {
        let name = sent.given("domain").or(sent.given("group")).unwrap_or_default();
        return ask(context, "Take back", &name, planned);
    }
    remove(fallout::cascade(sent)).await?;
    Done::GrantRemoved.then_show(LIST)
}

fn ask(context: &PageContext, verb: &'static str, name: &str, planned: Fallout) -> Outcome {
    let question = Question {
        verb,
        kind: "grant",
        subject: name.to_owned(),
        consequence: "The people who have their role by it lose that role at once.".to_owned(),
        action: LIST.to_owned(),
        cancel: LIST.to_owned(),
    };
    let kept = context.sent.only(&["kind", "name", "role", "domain", "group", "workspace"]);
    fallout::ask(context, question, planned, true, kept)
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let grants = context
        .service
        .access()
        .list_grants(&context.caller, Some(context.named_workspace()))
        .await?;
    form.send(&GrantsPage { context, form, grants })
}
