use anyhow::Result;
use linnet_wire::{KeyReply, KeyRequest, KeysReply, RevokeQuery};

use super::RoleOption;
use super::made_keys::MadeKeys;
use crate::commands::times::TimeArgument;
use crate::context::Context;
use crate::output::{self, Column, date, or_blank};
use linnet_server::DataOption;

const COLUMNS: [Column<KeyReply>; 9] = [
    ("ID", |key| key.id.clone()),
    ("WORKSPACE", |key| key.workspace.clone()),
    ("ROLE", |key| key.role.clone()),
    ("CREATED", |key| date(key.created_at)),
    ("BY", |key| key.created_by.clone()),
    ("USED", |key| or_blank(key.last_used_at.map(date))),
    ("EXPIRES", |key| or_blank(key.expires_at.map(date))),
    ("REVOKED", |key| or_blank(key.revoked_at.map(date))),
    ("NAME", |key| or_blank(key.name.as_ref())),
];

#[derive(clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Remote(RemoteCommand),
    /// Replace a lost root key of a server on this machine, which must be stopped
    ResetRoot(DataOption),
}

#[derive(clap::Subcommand)]
pub enum RemoteCommand {
    /// Make a key, and print it. For root, a new name in --workspace makes that workspace
    Create {
        #[command(flatten)]
        role: RoleOption,
        /// Who or what it is for
        #[arg(long)]
        name: Option<String>,
        /// When it stops working, such as 90d or 2030-01-31 [default: when your own key does]
        #[arg(long, value_name = "WHEN")]
        expires: Option<TimeArgument>,
        /// Print a link that shows the key once, to send to someone, in place of the key
        #[arg(long)]
        handover: bool,
    },
    /// List keys, without their secrets
    List,
    /// Stop a key at once. Its links stay live
    Revoke {
        /// As `keys list` shows it
        id: String,
        /// Also revoke the keys that it made and those that they made, and pause the webhooks of them all
        #[arg(long)]
        cascade: bool,
    },
}

pub async fn run(context: &Context, command: RemoteCommand) -> Result<()> {
    let client = &context.client;
    match command {
        RemoteCommand::Create { role: RoleOption { role }, name, expires, handover } => {
            let expires_at = expires.and_then(TimeArgument::time);
            let handover = handover.then_some(true);
            let call = client
                .post(&["keys"], &KeyRequest { workspace: None, role, name, expires_at, handover });
            let key: KeyReply = call.in_workspace().json().await?;
            context.show(&key, || {
                let KeyReply { id, role, workspace, .. } = &key;
                let how = if handover.is_some() {
                    "behind a link that works once, within 7 days"
                } else {
                    "shown only now"
                };
                let until =
                    key.expires_at.map(|end| format!(", until {end:.0}")).unwrap_or_default();
                output::remark(format_args!("Key {id} ({role} in {workspace}{until}), {how}:"));
                output::line(or_blank(key.key.as_ref().or(key.handover_url.as_ref())))
            })
        }
        RemoteCommand::List => {
            let if_empty = "No keys yet. Make one with `linnet keys create --role write`.";
            let keys = client.get(&["keys"]).in_workspace().all::<KeysReply>().await?;
            context.show_list("keys", &keys, &COLUMNS, if_empty)
        }
        RemoteCommand::Revoke { id, cascade } => revoke(context, &id, cascade).await,
    }
}

async fn revoke(context: &Context, id: &str, cascade: bool) -> Result<()> {
    let made =
        MadeKeys::among(context.client.get(&["keys"]).all::<KeysReply>().await?, id, cascade);
    let query = RevokeQuery { cascade: cascade.then_some(true) };
    context.client.delete(&["keys", id]).query(&query).done().await?;
    context.show(&made.json(id), || {
        output::line(format_args!("Revoked {id}"))?;
        made.print()
    })
}
