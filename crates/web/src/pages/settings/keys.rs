use askama::Template;
use linnet_api::Segment;
use linnet_domain::{ApiKey, Role, Secret};
use linnet_wire::KeyRequest;

use crate::forms::form::Form;
use crate::pager::Pager;
use crate::pages::confirm::Question;
use crate::reply::done::Done;
use crate::reply::outcome::{Outcome, render};
use crate::request::context::PageContext;
use crate::request::fields::Fields;

const ROLES: [(Role, &str); 3] = [
    (Role::Read, "Read: view only"),
    (Role::Write, "Write: change links"),
    (Role::Admin, "Admin: links and settings"),
];

const MADE_KEYS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "settings/keys.html")]
struct KeysPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    workspace: &'a str,
    keys: Vec<ApiKey>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "settings/new_key.html")]
struct NewKeyPage<'a> {
    context: &'a PageContext,
    key: ApiKey,
    secret: Secret,
}

#[derive(Template)]
#[template(path = "settings/revoke.html")]
struct RevokePage<'a> {
    context: &'a PageContext,
    question: Question,
    form: Form,
    /// The live keys that it made, and that those made.
    made: Vec<ApiKey>,
}

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("role", Role::Write).with("workspace", workspace(&context));
    page(&context, &Form::opened(&context, fields)).await
}

/// The answer is the page itself: a redirect would have to put the key in an address.
pub async fn create(context: PageContext) -> Outcome {
    let sent = &context.sent;
    let new = KeyRequest {
        workspace: sent.given("workspace"),
        role: sent.text("role").to_owned(),
        name: sent.given("name"),
    };
    match context.service.access().create_key(&context.caller, &new).await {
        Ok((key, secret)) => render(&NewKeyPage { context: &context, key, secret }),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn ask_to_revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    let key = context.service.access().key_details(&context.caller, &id).await?;
    let consequence = if context.caller.key().as_ref() == Some(&key.id) {
        "You are signed in with this key, so you will be signed out. Its links keep working. \
         This cannot be undone."
    } else {
        "It stops working at once, and whoever uses it is signed out. Its links keep working. \
         This cannot be undone."
    };
    let question = Question {
        verb: "Revoke",
        kind: "key",
        subject: key.name.as_ref().map_or_else(|| key.id.to_string(), ToString::to_string),
        consequence: consequence.to_owned(),
        action: context.address.clone(),
        cancel: list_address(&context, &key),
    };
    let made = context.service.access().keys_made_by(&context.caller, &id).await?;
    let form = Form::opened(&context, Fields::default());
    render(&RevokePage { context: &context, question, form, made })
}

pub async fn revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    let (access, caller) = (context.service.access(), &context.caller);
    let list = list_address(&context, &access.key_details(caller, &id).await?);
    if context.sent.has("cascade") {
        access.revoke_with_made_keys(caller, &id).await?;
        Done::RevokedAll.then_show(&list)
    } else {
        access.revoke_key(caller, &id).await?;
        Done::Revoked.then_show(&list)
    }
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let (access, workspace) = (context.service.access(), &workspace(context));
    let read = async |cursor: Option<String>| {
        access.list_keys(&context.caller, Some(workspace), cursor.as_deref()).await
    };
    let (mut keys, pager) =
        Pager::read(context, "/app/keys", &context.query.only(&["workspace"]), read).await?;
    keys.sort_by_key(|key| (key.revoked_at.is_some(), key.created_at));
    form.send(&KeysPage { context, form, workspace, keys, pager })
}

/// The one that root has chosen, unless the address names another.
fn workspace(context: &PageContext) -> String {
    context.query.given("workspace").unwrap_or_else(|| context.workspace().to_owned())
}

/// Of the list that holds this key.
fn list_address(context: &PageContext, key: &ApiKey) -> String {
    let other = Some(&key.workspace).filter(|name| name.as_str() != context.workspace());
    Fields::default().with_all("workspace", other).at("/app/keys")
}
