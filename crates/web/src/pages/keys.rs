use askama::Template;
use linnet_api::Segment;
use linnet_domain::{ApiKey, Role, Secret};
use linnet_service::NewKey;

use super::confirm::Confirm;
use crate::fields::Fields;
use crate::form::Form;
use crate::outcome::{Done, Outcome, render};
use crate::pager::Pager;
use crate::visit::Visit;

const ROLES: [(Role, &str); 3] = [
    (Role::Read, "Read: view only"),
    (Role::Write, "Write: change links"),
    (Role::Admin, "Admin: links and settings"),
];

#[derive(Template)]
#[template(path = "settings/keys.html")]
struct KeysPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    keys: Vec<ApiKey>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "settings/new_key.html")]
struct NewKeyPage<'a> {
    visit: &'a Visit,
    key: ApiKey,
    secret: Secret,
}

pub async fn list(visit: Visit) -> Outcome {
    let fields = Fields::default().with("role", Role::Write).with("workspace", visit.workspace());
    page(&visit, &Form::of(fields)).await
}

/// The answer is the page itself: a redirect would have to put the key in an address.
pub async fn create(visit: Visit) -> Outcome {
    let sent = &visit.sent;
    let new = NewKey {
        workspace: sent.given("workspace"),
        role: sent.text("role").to_owned(),
        name: sent.given("name"),
    };
    match visit.service.create_key(&visit.caller, &new).await {
        Ok((key, secret)) => render(&NewKeyPage { visit: &visit, key, secret }),
        Err(error) => page(&visit, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn ask_to_revoke(Segment(id): Segment, visit: Visit) -> Outcome {
    let key = visit.service.key_details(&visit.caller, &id).await?;
    let consequence = if visit.caller.key().as_ref() == Some(&key.id) {
        "You are signed in with this key, so you will be signed out. Its links keep working. \
         This cannot be undone."
    } else {
        "It stops working at once, and whoever uses it is signed out. Its links keep working. \
         This cannot be undone."
    };
    let subject = key.name.as_ref().map_or(key.id.as_str(), |name| name.as_str());
    render(&Confirm {
        visit: &visit,
        verb: "Revoke",
        kind: "key",
        subject,
        consequence,
        cancel: "/app/keys",
    })
}

pub async fn revoke(Segment(id): Segment, visit: Visit) -> Outcome {
    visit.service.revoke_key(&visit.caller, &id).await?;
    Done::REVOKED.then_show("/app/keys")
}

async fn page(visit: &Visit, form: &Form) -> Outcome {
    let mut page = visit.service.list_keys(&visit.caller, None, Pager::cursor(visit)).await?;
    page.items.sort_by_cached_key(|key| {
        (key.revoked_at.is_some(), key.workspace.clone(), key.created_at)
    });
    let pager = Pager::new(visit, "/app/keys", &Fields::default(), page.next.as_ref());
    form.send(&KeysPage { visit, form, keys: page.items, pager })
}
