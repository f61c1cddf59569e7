use askama::Template;
use linnet_api::Segment;
use linnet_domain::{ApiKey, Role, Secret};
use linnet_wire::KeyRequest;

use crate::forms::form::Form;
use crate::pager::Pager;
use crate::pages::confirm::Confirm;
use crate::reply::done::Done;
use crate::reply::outcome::{Outcome, render};
use crate::request::context::PageContext;
use crate::request::fields::Fields;

const ROLES: [(Role, &str); 3] = [
    (Role::Read, "Read: view only"),
    (Role::Write, "Write: change links"),
    (Role::Admin, "Admin: links and settings"),
];

#[derive(Template)]
#[template(path = "settings/keys.html")]
struct KeysPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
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

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("role", Role::Write).with("workspace", context.workspace());
    page(&context, &Form::of(fields)).await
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
    let subject = key.name.as_ref().map_or(key.id.as_str(), |name| name.as_str());
    render(&Confirm {
        context: &context,
        verb: "Revoke",
        kind: "key",
        subject,
        consequence,
        cancel: "/app/keys",
    })
}

pub async fn revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    context.service.access().revoke_key(&context.caller, &id).await?;
    Done::Revoked.then_show("/app/keys")
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let mut page =
        context.service.access().list_keys(&context.caller, None, Pager::cursor(context)).await?;
    page.items.sort_by_cached_key(|key| {
        (key.revoked_at.is_some(), key.workspace.clone(), key.created_at)
    });
    let pager = Pager::new(context, "/app/keys", &Fields::default(), page.next.as_ref());
    form.send(&KeysPage { context, form, keys: page.items, pager })
}
