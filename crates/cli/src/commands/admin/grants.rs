use anyhow::Result;
use linnet_wire::{GrantQuery, GrantReply, GrantRequest, GrantsReply};
use serde_json::json;

use super::RoleOption;
use crate::context::Context;
use crate::output::{self, Column, or_blank};

const COLUMNS: [Column<GrantReply>; 3] = [
    ("ROLE", |grant| grant.role.clone()),
    ("DOMAIN", |grant| or_blank(grant.domain.as_ref())),
    ("GROUP", |grant| or_blank(grant.group.as_ref())),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Give a role to a mail domain or a group, or change it
    #[command(after_help = "Example:\n  linnet grants add --domain example.com --role read")]
    Add {
        #[command(flatten)]
        grantee: Grantee,
        #[command(flatten)]
        role: RoleOption,
    },
    /// List the workspace's grants
    List,
    /// Take a grant away. Those who had their role through it lose that role at once
    Remove(Grantee),
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Grantee {
    /// What follows the @ in their mail addresses
    #[arg(long)]
    domain: Option<String>,
    /// A group, as the sign-on provider names it
    #[arg(long)]
    group: Option<String>,
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    match command {
        Command::Add { grantee: Grantee { domain, group }, role: RoleOption { role } } => {
            let call = client.put(&["grants"], &GrantRequest { domain, group, role });
            let grant: GrantReply = call.in_workspace().json().await?;
            let GrantReply { workspace, domain, group, role } = &grant;
            let name = or_blank(domain.as_ref().or(group.as_ref()));
            context.show(&grant, || {
                output::line(format_args!("Everyone in {name} has the {role} role in {workspace}."))
            })
        }
        Command::List => {
            let GrantsReply { grants } = client.get(&["grants"]).in_workspace().json().await?;
            context.show_list("grants", &grants, &COLUMNS, "No grants.")
        }
        Command::Remove(Grantee { domain, group }) => {
            let name = or_blank(domain.as_ref().or(group.as_ref()));
            let query = GrantQuery { workspace: None, domain, group };
            client.delete(&["grants"]).in_workspace().query(&query).done().await?;
            context.show(&json!({"removed": name}), || {
                output::line(format_args!("Took back the grant to {name}"))
            })
        }
    }
}
