use askama::Template;
use linnet_domain::{Attempt, EventType, Webhook};
use linnet_http::Segment;
use linnet_service::WebhookStatus;
use linnet_wire::{WebhookEditRequest, WebhookRequest};

use crate::filters;
use crate::forms::Form;
use crate::pager::Pager;
use crate::pages::confirm::Question;
use crate::reply::{Done, Outcome, render};
use crate::request::{Fields, LinkPath, PageContext};

const LIST: &str = "/app/webhooks";
const WAITING_SHOWN: usize = 10;
/// Each is a checkbox of that name.
const EVENTS: [(EventType, &str, &str); 6] = [
    (EventType::LinkCreated, "A link is made", "Imported links too."),
    (EventType::LinkUpdated, "A link is changed", "Also when it is disabled or blocked."),
    (EventType::LinkErased, "A link is erased", "Also when its import is undone."),
    (EventType::LinkClicked, "Links are clicked", "Many clicks come in one message."),
    (EventType::LinkBroken, "A link is found broken", "This needs link checks to be on."),
    (
        EventType::LinkRecovered,
        "A broken link works again",
        "Its page is back, or it has a new one.",
    ),
];

#[derive(Template)]
#[template(path = "webhooks/list.html")]
struct ListPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    webhooks: Vec<WebhookStatus>,
}

#[derive(Template)]
#[template(path = "webhooks/secret.html")]
struct SecretPage<'a> {
    context: &'a PageContext,
    webhook: Webhook,
}

#[derive(Template)]
#[template(path = "webhooks/webhook.html")]
struct WebhookPage<'a> {
    context: &'a PageContext,
    form: &'a Form,
    status: WebhookStatus,
    attempts: Vec<Attempt>,
    pager: Pager,
}

pub async fn list(context: PageContext) -> Outcome {
    list_page(&context, &Form::opened(&context, Fields::default().with("url", ""))).await
}

/// The answer is the page itself: a redirect would have to put the secret in an address.
pub async fn create(context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    match service.webhooks().create(caller, Some(context.named_workspace()), &request(sent)).await {
        Ok(webhook) => render(&SecretPage { context: &context, webhook }),
        Err(error) => list_page(&context, &Form::refused(sent.clone(), error)?).await,
    }
}

pub async fn show(Segment(id): Segment, context: PageContext) -> Outcome {
    let webhook = context.service.webhooks().find(&context.caller, &id).await?;
    let fields = Fields::default().with("url", &webhook.url);
    let fields =
        webhook.events.iter().fold(fields, |fields, event| fields.with(event.into_str(), "on"));
    page(&context, &Form::opened(&context, fields), webhook).await
}

pub async fn save(Segment(id): Segment, context: PageContext) -> Outcome {
    let PageContext { service, caller, sent, .. } = &context;
    let WebhookRequest { url, events } = request(sent);
    let edit = WebhookEditRequest { url: Some(url), events: Some(events), paused: None };
    match service.webhooks().change(caller, &id, &edit).await {
        Ok(_) => Done::Saved.then_show(&address(&id)),
        Err(error) => {
            let form = Form::refused(sent.clone(), error)?;
            page(&context, &form, service.webhooks().find(caller, &id).await?).await
        }
    }
}

pub async fn test(Segment(id): Segment, context: PageContext) -> Outcome {
    let attempt = context.service.webhooks().test(&context.caller, &id).await?;
    attempt.error.map_or(Done::TestDelivered, |_| Done::TestFailed).then_show(&address(&id))
}

pub async fn pause(Segment(id): Segment, context: PageContext) -> Outcome {
    set_paused(&context, &id, true, Done::Paused).await
}

pub async fn resume(Segment(id): Segment, context: PageContext) -> Outcome {
    set_paused(&context, &id, false, Done::Resumed).await
}

pub async fn ask_to_delete(Segment(id): Segment, context: PageContext) -> Outcome {
    let webhook = context.service.webhooks().find(&context.caller, &id).await?;
    let question = Question {
        verb: "Delete",
        kind: "webhook",
        subject: webhook.url.into(),
        consequence: "Nothing more is sent to it, not even the events that are waiting. This cannot be undone.".to_owned(),
        action: context.address.clone(),
        cancel: address(&id),
    };
    question.ask(&context)
}

pub async fn delete(Segment(id): Segment, context: PageContext) -> Outcome {
    context.service.webhooks().delete(&context.caller, &id).await?;
    Done::WebhookDeleted.then_show(LIST)
}

async fn set_paused(context: &PageContext, id: &str, paused: bool, done: Done) -> Outcome {
    let edit = WebhookEditRequest { paused: Some(paused), ..WebhookEditRequest::default() };
    context.service.webhooks().change(&context.caller, id, &edit).await?;
    done.then_show(&address(id))
}

async fn list_page(context: &PageContext, form: &Form) -> Outcome {
    let webhooks = context
        .service
        .webhooks()
        .statuses(&context.caller, Some(context.named_workspace()))
        .await?;
    form.send(&ListPage { context, form, webhooks })
}

async fn page(context: &PageContext, form: &Form, webhook: Webhook) -> Outcome {
    let id = webhook.id.as_str();
    let read = async |cursor: Option<String>| {
        context.service.webhooks().attempts(&context.caller, id, cursor.as_deref()).await
    };
    let (attempts, pager) = Pager::read(context, &address(id), &Fields::default(), read).await?;
    let status = context.service.webhooks().status(webhook).await?;
    form.send(&WebhookPage { context, form, status, attempts, pager })
}

/// The word on its badge.
fn state(status: &WebhookStatus) -> &'static str {
    match status {
        WebhookStatus { webhook: Webhook { pause: Some(_), .. }, .. } => "paused",
        WebhookStatus { failure: Some(_), .. } => "failing",
        _ => "active",
    }
}

fn waiting(WebhookStatus { backlog, .. }: &WebhookStatus) -> String {
    match backlog.first.len() {
        count if backlog.has_more => format!("More than {count} events wait"),
        1 => "1 event waits".to_owned(),
        count => format!("{count} events wait"),
    }
}

fn request(sent: &Fields) -> WebhookRequest {
    let chosen = EVENTS.iter().map(|(event, ..)| event.to_string()).filter(|name| sent.has(name));
    WebhookRequest { url: sent.text("url").to_owned(), events: chosen.collect() }
}

fn address(id: &str) -> String {
    format!("{LIST}/{id}")
}
