use askama::Template;
use linnet_domain::{Actor, ApiKey, Role, Title, choose_expiry};
use linnet_http::Segment;
use linnet_service::{KeyDetails, NewKey, ServiceError};
use linnet_wire::KeyRequest;

use super::fallout;
use crate::forms::Form;
use crate::pager::Pager;
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome, render};
use crate::request::{Fields, PageContext};

/// In days.
const LIVES: [(&str, &str); 5] = [
    ("", "Never"),
    ("7", "In a week"),
    ("30", "In 30 days"),
    ("90", "In 90 days"),
    ("365", "In a year"),
];

#[derive(Template)]
#[template(path = "access/keys.html")]
struct KeysPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    workspace: &'a str,
    keys: Vec<KeyDetails>,
    pager: Pager,
}

#[derive(Template)]
#[template(path = "access/new_key.html")]
struct NewKeyPage<'a> {
    context: &'a PageContext,
    key: ApiKey,
    shown: NewKey,
}

impl KeysPage<'_> {
    /// A key cannot outlast the one that makes it.
    fn lives(&self) -> Vec<(&'static str, &'static str)> {
        let Some(end) = self.context.caller.expires_at() else { return LIVES.into() };
        let days_left = end.duration_since(self.context.service.now()).as_hours() / 24;
        let shorter = LIVES
            .into_iter()
            .filter(|(days, _)| days.parse().is_ok_and(|days: i64| days < days_left));
        std::iter::once(("", "When your own key does")).chain(shorter).collect()
    }

    /// The name of the key that made another, if it is on this page.
    fn name_of(&self, maker: &Actor) -> Option<&str> {
        let maker = self.keys.iter().find(|each| Some(&each.key.id) == maker.key().as_ref())?;
        maker.key.name.as_ref().map(Title::as_str)
    }
}

pub async fn list(context: PageContext) -> Outcome {
    let fields = Fields::default().with("role", Role::Write).with("workspace", workspace(&context));
    page(&context, &Form::opened(&context, fields)).await
}

/// The answer is the page itself: a redirect would have to put the key in an address.
pub async fn create(context: PageContext) -> Outcome {
    let sent = &context.sent;
    let expiry = choose_expiry(None, sent.text("days").parse().ok(), context.service.now());
    let new = KeyRequest {
        workspace: sent.given("workspace"),
        role: sent.text("role").to_owned(),
        name: sent.given("name"),
        expires_at: expiry.map_err(ServiceError::from)?.map(|time| time.to_string()),
        handover: Some(sent.has("handover")),
    };
    match context.service.access().create_key(&context.caller, &new).await {
        Ok((key, shown)) => render(&NewKeyPage { context: &context, key, shown }),
        Err(error) => page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn ask_to_revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    let key = context.service.access().find_key(&context.caller, &id).await?;
    let actor = Actor::from(&key.id);
    let consequence = if context.caller.actor().as_ref() == Some(&actor) {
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
    let made = context.service.access().fallout_of_key(&context.caller, &id).await?;
    // A key is mostly revoked to replace it, and what it made is then still wanted.
    fallout::ask(&context, question, made, false, Fields::default())
}

pub async fn revoke(Segment(id): Segment, context: PageContext) -> Outcome {
    let access = context.service.access();
    let caller = &context.caller;
    let list = list_address(&context, &access.find_key(caller, &id).await?);
    let cascade = context.sent.has("cascade");
    access.revoke_key(caller, &id, cascade).await?;
    if cascade { Done::RevokedAll } else { Done::Revoked }.then_show(&list)
}

async fn page(context: &PageContext, form: &Form) -> Outcome {
    let access = context.service.access();
    let workspace = &workspace(context);
    let read = async |cursor: Option<String>| {
        access.list_keys(&context.caller, Some(workspace), cursor.as_deref()).await
    };
    let (mut keys, pager) =
        Pager::read(context, "/app/keys", &context.query.only(&["workspace"]), read).await?;
    keys.sort_by_key(|KeyDetails { key, .. }| {
        (!key.is_live(context.service.now()), key.created_at)
    });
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
