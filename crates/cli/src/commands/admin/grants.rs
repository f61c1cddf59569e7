use anyhow::Result;
use linnet_wire::{
    GrantQuery, GrantReply, GrantRequest, GrantsReply, RoleChangeQuery, StoppedReply,
};

use super::RoleOption;
use super::fallout::CascadeOptions;
use crate::context::Context;
use crate::output::{Column, or_blank};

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

        #[command(flatten)]
        cascade: CascadeOptions,
    },
    /// List the workspace's grants
    List,
    /// Take a grant away. Those who had their role through it lose that role at once
    Remove {
        #[command(flatten)]
        grantee: Grantee,

        #[command(flatten)]
        cascade: CascadeOptions,
    },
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
        Command::Add { grantee: Grantee { domain, group }, role: RoleOption { role }, cascade } => {
            let request = GrantRequest { domain, group, role };
            let call = || client.put(&["grants"], &request).in_workspace();
            let mut grant: GrantReply = call().query(&CascadeOptions::PREVIEW).json().await?;
            if cascade.announce(&grant.stopped.clone().unwrap_or_default())? {
                grant = call().query(&cascade.query()).json().await?;
            }
            let GrantReply { workspace, domain, group, role, .. } = &grant;
            let name = or_blank(domain.as_ref().or(group.as_ref()));
            context.show(&grant, || {
                cascade.conclude(&format!("Everyone in {name} has the {role} role in {workspace}."))
            })
        }
        Command::List => {
            let GrantsReply { grants } = client.get(&["grants"]).in_workspace().json().await?;
            context.show_list("grants", &grants, &COLUMNS, "No grants.")
        }
        Command::Remove { grantee: Grantee { domain, group }, cascade } => {
            let name = or_blank(domain.as_ref().or(group.as_ref()));
            let call = |RoleChangeQuery { workspace, cascade, dry_run }| {
                let query = GrantQuery {
                    workspace,
                    domain: domain.clone(),
                    group: group.clone(),
                    cascade,
                    dry_run,
                };
                client.delete(&["grants"]).in_workspace().query(&query)
            };
            let stopped: StoppedReply = call(CascadeOptions::PREVIEW).json().await?;
            if cascade.announce(&stopped)? {
                call(cascade.query()).done().await?;
            }
            context.show(&cascade.json(&name, &stopped), || {
                cascade.conclude(&format!("Took back the grant to {name}"))
            })
        }
    }
}
