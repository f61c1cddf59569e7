use anyhow::Result;
use linnet_domain::Email;
use linnet_wire::{MemberReply, MemberRequest, MembersReply, StoppedReply};

use super::RoleOption;
use super::fallout::CascadeOptions;
use crate::context::Context;
use crate::output::{self, Column, date, or_blank};

const COLUMNS: [Column<MemberReply>; 5] = [
    ("EMAIL", |member| member.email.clone()),
    ("ROLE", |member| {
        format!("{}{}", member.role, if member.by_grant { " (by a grant)" } else { "" })
    }),
    ("SIGNED IN", |member| or_blank(member.signed_in_at.map(date))),
    ("NOW KNOWN AS", |member| {
        or_blank(member.current_email.as_ref().filter(|now| **now != member.email))
    }),
    ("NAME", |member| or_blank(member.name.as_ref())),
];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Let someone sign in, or change their role
    #[command(after_help = "Example:\n  linnet members add name@example.com --role write")]
    Add {
        /// The mail address that the sign-on provider has for them
        email: Email,
        #[command(flatten)]
        role: RoleOption,

        #[command(flatten)]
        cascade: CascadeOptions,
    },
    /// List the workspace's members
    List,
    /// End someone's access at once, with their keys and webhooks. Their links stay live
    Remove {
        /// As `members list` shows it
        email: Email,
        #[command(flatten)]
        cascade: CascadeOptions,
    },
}

pub async fn run(context: &Context, command: Command) -> Result<()> {
    let client = &context.client;
    match command {
        Command::Add { email, role: RoleOption { role }, cascade } => {
            add(context, &email, role, &cascade).await
        }
        Command::List => {
            let members = client.get(&["members"]).in_workspace().all::<MembersReply>().await?;
            let if_empty = "No members yet. Add one with `linnet members add EMAIL --role write`.";
            context.show_list("members", &members, &COLUMNS, if_empty)
        }
        Command::Remove { email, cascade } => {
            let call = || client.delete(&["members", email.as_str()]).in_workspace();
            let stopped: StoppedReply = call().query(&CascadeOptions::PREVIEW).json().await?;
            if cascade.announce(&stopped)? {
                call().query(&cascade.query()).done().await?;
            }
            context.show(&cascade.json(email.as_str(), &stopped), || {
                cascade.conclude(&format!("Removed {email}"))
            })
        }
    }
}

async fn add(
    context: &Context,
    email: &Email,
    role: String,
    cascade: &CascadeOptions,
) -> Result<()> {
    let request = MemberRequest { role };
    let call = || context.client.put(&["members", email.as_str()], &request).in_workspace();
    let mut member: MemberReply = call().query(&CascadeOptions::PREVIEW).json().await?;
    if let Some(previous) =
        member.previous_role.as_ref().filter(|&previous| *previous != member.role)
    {
        output::remark(format_args!(
            "{email} is a member already. This replaces their {previous} role."
        ));
        if previous == "admin" && count_admins(context).await? == 1 {
            output::remark(
                "They are the only admin, so it will take an admin key or root to make another.",
            );
        }
    }
    if cascade.announce(&member.stopped.clone().unwrap_or_default())? {
        member = call().query(&cascade.query()).json().await?;
    }
    let MemberReply { role, workspace, .. } = &member;
    context
        .show(&member, || cascade.conclude(&format!("{email} has the {role} role in {workspace}.")))
}

async fn count_admins(context: &Context) -> Result<usize> {
    let members = context.client.get(&["members"]).in_workspace().all::<MembersReply>().await?;
    Ok(members.iter().filter(|each| each.role == "admin").count())
}
