use anyhow::Result;
use linnet_domain::descendants;
use linnet_wire::{KeyReply, KeyRequest, KeysReply, RevokeQuery};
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
        /// Also revoke the keys that it made, and those that they made
        #[arg(long)]
        cascade: bool,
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
        RemoteCommand::Revoke { id, cascade } => revoke(context, &id, cascade).await,
    }
}

async fn revoke(context: &Context, id: &str, cascade: bool) -> Result<()> {
    // Read first, since the key may be the one in use.
    let keys = context.client.get(&["keys"]).all::<KeysReply>().await?;
    let mut made = descendants(keys, id, |key| [&key.id, &key.created_by]);
    made.retain(|key| key.revoked_at.is_none());
    let query = RevokeQuery { cascade: cascade.then_some(true) };
    context.client.delete(&["keys", id]).query(&query).done().await?;

    let ids = Vec::from_iter(made.iter().map(|key| &key.id));
    let list = if cascade { "also_revoked" } else { "still_valid" };
    context.show(&json!({"revoked": id, list: ids}), || {
        output::line(format_args!("Revoked {id}"))?;
        if made.is_empty() {
            return Ok(());
        } else if cascade {
            output::line("Also revoked the keys that came from it:")?;
        } else {
            output::line("These keys came from it, and still work. To revoke them too, run this again with --cascade:")?;
        }
        made.iter().try_for_each(|KeyReply { id, role, name, .. }| {
            output::line(format_args!("  {id}  {role:5}  {}", or_blank(name.as_ref())))
        })
    })
}
