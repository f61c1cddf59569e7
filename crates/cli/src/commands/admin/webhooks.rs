use std::collections::HashSet;

use anyhow::{Result, bail};
use futures_util::{StreamExt, TryStreamExt};
use linnet_domain::EventType;
use linnet_wire::{
    AttemptReply, DeliveriesReply, WebhookEditRequest, WebhookReply, WebhookRequest, WebhooksReply,
};
use reqwest::Method;
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Column, Table, or_blank};

const COLUMNS: [Column<WebhookReply>; 8] = [
    ("ID", |webhook| webhook.id.clone()),
    ("WORKSPACE", |webhook| webhook.workspace.clone()),
    ("BY", |webhook| webhook.created_by.clone()),
    ("PAUSED", |webhook| or_blank(webhook.pause_reason.as_ref())),
    ("FAILING", |webhook| or_blank(webhook.failure.as_ref())),
    ("WAITING", |webhook| {
        format!("{}{}", webhook.waiting, if webhook.more_waiting { "+" } else { "" })
    }),
    ("EVENTS", |webhook| webhook.events.join(",")),
    ("URL", |webhook| webhook.url.clone()),
];

const ATTEMPT_COLUMNS: [Column<AttemptReply>; 7] = [
    ("TIME", |attempt| format!("{:.0}", attempt.at)),
    ("MESSAGE", |attempt| attempt.id.clone()),
    ("EVENT", |attempt| attempt.r#type.clone()),
    ("LINK", |attempt| or_blank(attempt.short_url.as_ref())),
    ("ATTEMPT", |attempt| attempt.attempt.to_string()),
    ("NEXT TRY", |attempt| or_blank(attempt.retry_at.map(|time| format!("{time:.0}")))),
    ("OUTCOME", |attempt| attempt.error.clone().unwrap_or_else(|| "delivered".to_owned())),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a webhook, and print the secret that its messages are signed with
    #[command(
        after_help = "Example:\n  linnet webhooks add https://example.com/hooks --events link.created,link.clicked"
    )]
    Add {
        /// The receiver's address
        url: String,
        /// What to send, with commas between
        #[arg(long, required = true, value_delimiter = ',', value_parser = event_names())]
        events: Vec<String>,
    },
    /// List webhooks, without their secrets
    List,
    /// Change, pause or resume a webhook
    Edit {
        /// As `webhooks list` shows it
        id: String,
        #[command(flatten)]
        changes: Changes,
    },
    /// Send a test message now
    Test { id: String },
    /// Show how the latest attempts to deliver went
    Deliveries {
        id: String,
        /// How many to show, the newest first
        #[arg(long, value_name = "N", default_value_t = 50)]
        limit: usize,
    },
    /// Delete a webhook, with the events that wait for it
    Remove { id: String },
}

#[derive(clap::Args)]
#[group(required = true)]
pub struct Changes {
    /// The receiver's new address
    #[arg(long)]
    url: Option<String>,
    /// What to send from now on, with commas between
    #[arg(long, value_delimiter = ',', value_parser = event_names())]
    events: Option<Vec<String>>,
    /// Send nothing for now. Events wait for up to 7 days
    #[arg(long, conflicts_with = "resume")]
    pause: bool,
    /// Send again, beginning with what has waited
    #[arg(long)]
    resume: bool,
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    match command {
        Command::Add { url, events } => {
            let webhook: WebhookReply = client
                .post(&["webhooks"], &WebhookRequest { url, events })
                .in_workspace()
                .json()
                .await?;
            context.show(&webhook, || {
                output::remark(format_args!(
                    "Webhook {}. Its secret is shown only now:",
                    webhook.id
                ));
                output::line(or_blank(webhook.secret.as_ref()))
            })
        }
        Command::List => {
            let WebhooksReply { webhooks } =
                client.get(&["webhooks"]).in_workspace().json().await?;
            context.show_list("webhooks", &webhooks, &COLUMNS, "No webhooks.")
        }
        Command::Edit { id, changes: Changes { url, events, pause, resume } } => {
            let edit =
                WebhookEditRequest { url, events, paused: (pause || resume).then_some(pause) };
            let webhook: WebhookReply =
                client.patch(&["webhooks", &id], &edit).repeatable().json().await?;
            context.show(&webhook, || Table::of(&COLUMNS, std::slice::from_ref(&webhook)))
        }
        Command::Test { id } => test(context, &id).await,
        Command::Deliveries { id, limit } => {
            let attempts = client.get(&["webhooks", &id, "deliveries"]).pages::<DeliveriesReply>();
            let attempts: Vec<_> = attempts.take(limit).try_collect().await?;
            context.show(&json!({"deliveries": attempts}), || {
                if attempts.is_empty() {
                    output::remark("Nothing was sent in the last 7 days.");
                    return Ok(());
                }
                Table::of(&ATTEMPT_COLUMNS, &without_past_retries(attempts.clone()))
            })
        }
        Command::Remove { id } => {
            client.delete(&["webhooks", &id]).done().await?;
            context.show(&json!({"removed": id}), || output::line(format_args!("Removed {id}")))
        }
    }
}

/// Only an event's newest attempt has a next try that is still to come.
fn without_past_retries(mut newest_first: Vec<AttemptReply>) -> Vec<AttemptReply> {
    let mut seen = HashSet::new();
    for attempt in &mut newest_first {
        if !seen.insert(attempt.id.clone()) {
            attempt.retry_at = None;
        }
    }
    newest_first
}

async fn test(context: &Context, id: &str) -> Result<()> {
    let attempt: AttemptReply =
        context.client.call(Method::POST, &["webhooks", id, "test"]).json().await?;
    context.show(&attempt, || match attempt.status.filter(|_| attempt.delivered) {
        Some(status) => output::line(format_args!("Delivered: the receiver answered {status}.")),
        None => Ok(()),
    })?;
    let Some(error) = attempt.error else { return Ok(()) };
    bail!("the test message was not delivered: {error}")
}

fn event_names() -> [&'static str; EventType::OFFERED.len()] {
    EventType::OFFERED.map(Into::into)
}
