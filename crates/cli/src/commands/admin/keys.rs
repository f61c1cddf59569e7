use anyhow::Result;
use linnet_wire::{KeyReply, KeyRequest, KeysReply};
use serde_json::json;

use crate::context::Context;
use crate::output::{self, Column, date, or_blank};
use crate::serve::DataOption;

const COLUMNS: [Column<KeyReply>; 6] = [
    ("ID", |key| key.id.clone()),
    ("WORKSPACE", |key| key.workspace.clone()),
    ("ROLE", |key| key.role.clone()),
    ("CREATED", |key| date(key.created_at)),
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
    /// Make a key, and print it. A workspace exists once --workspace has named it
    Create {
        /// read sees links and reports, write also makes and changes links, admin also manages keys and domains
        #[arg(long, value_parser = ["read", "write", "admin"])]
        role: String,
        /// Who or what it is for
        #[arg(long)]
        name: Option<String>,
    },
    /// List keys, without their secrets
    List,
    /// Stop a key at once. Its links stay live
    Revoke {
        /// As `keys list` shows it
        id: String,
    },
}

pub async fn run(context: &Context, command: RemoteCommand) -> Result<()> {
    let client = &context.client;
    match command {
        RemoteCommand::Create { role, name } => {
            let call = client.post(&["keys"], &KeyRequest { workspace: None, role, name });
            let key: KeyReply = call.in_workspace().json().await?;
            context.show(&key, || {
                let KeyReply { id, role, workspace, .. } = &key;
                output::remark(format_args!("Key {id} ({role} in {workspace}), shown only now:"));
                output::line(or_blank(key.key.as_ref()))
            })
        }
        RemoteCommand::List => {
            let if_empty = "No keys yet. Make one with `linnet keys create --role write`.";
            let keys = client.get(&["keys"]).in_workspace().all::<KeysReply>().await?;
            context.show_list("keys", &keys, &COLUMNS, if_empty)
        }
        RemoteCommand::Revoke { id } => {
            client.delete(&["keys", &id]).done().await?;
            context.show(&json!({"revoked": id}), || output::line(format_args!("Revoked {id}")))
        }
    }
}
